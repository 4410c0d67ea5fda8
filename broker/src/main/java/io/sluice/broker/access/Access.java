package io.sluice.broker.access;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.DeadLetters;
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
    Name stem = DeadLetters.stemOf(topic);
    if (stem == null) {
      return user.has(right, topic);
    }
    boolean onSources =
        DeadLetters.sourcesOf(topics, stem).stream().allMatch(source -> user.has(right, source));
    if (right == Right.PUBLISH) {
      // A redrive would pass a forged letter on to the group, as if it had come from its topic.
      return user.has(right, topic) && onSources;
    }
    Name plainSource = DeadLetters.plainSourceOf(stem);
    return user.has(right, topic)
        || (plainSource != null && user.has(right, plainSource) && onSources);
  }

  /** The refusal is the same whether or not the topic exists. */
  public Name require(Right right, Name key) {
    if (!allows(right, key)) {
      throw denied(right, "'" + key + "'");
    }
    return key;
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
