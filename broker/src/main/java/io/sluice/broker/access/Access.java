package io.sluice.broker.access;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.DeadLetterName;
import io.sluice.broker.topic.ErrorCode;
import io.sluice.broker.topic.Topics;
import io.sluice.broker.user.Right;
import io.sluice.broker.user.User;

/** What one login may do in one database. Every port's checks end here. */
public record Access(Login login, Topics topics) {
  public boolean allowsEverywhere(Right right) {
    return login.user().hasEverywhere(right);
  }

  /** Tells whether it has a right on a topic, or on a key that is part of one. */
  public boolean allows(Right right, Name key) {
    User user = login.user();
    if (user.hasEverywhere(right)) {
      return true;
    }
    Name topic = topics.ownerOf(key);
    DeadLetterName letters = DeadLetterName.of(topic);
    return letters == null ? user.has(right, topic) : allowsOnDeadLetters(right, topic, letters);
  }

  private boolean allowsOnDeadLetters(Right right, Name topic, DeadLetterName letters) {
    User user = login.user();
    // A redrive passes a letter on to a group, so writing one is like publishing to its topic.
    if (user.has(right, topic) && (right != Right.PUBLISH || hasOnSources(right, letters))) {
      return true;
    }
    Right needed = right == Right.PUBLISH ? Right.ADMIN : right;
    return user.has(needed, letters.plainSource()) && hasOnSources(needed, letters);
  }

  private boolean hasOnSources(Right right, DeadLetterName letters) {
    return letters.everySource(topics, source -> login.user().has(right, source));
  }

  /** The refusal is the same whether or not the topic exists. */
  public Name require(Right right, Name key) {
    if (!allows(right, key)) {
      throw denied(right, "'" + key + "'");
    }
    return key;
  }

  /** For an operation that puts messages of the caller's choosing in place of others. */
  public void requireToReplace(Name key) {
    require(Right.PUBLISH, require(Right.ADMIN, key));
  }

  public void requireEverywhere(Right right) {
    if (!allowsEverywhere(right)) {
      throw denied(right, "every topic ('*')");
    }
  }

  private BrokerException denied(Right right, String what) {
    return new BrokerException(
        ErrorCode.PERMISSION_DENIED,
        "User '%s' lacks the %s right on %s.".formatted(login.user().name(), right, what));
  }
}
