package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A name of the form {@code TOPIC.GROUP.dlq}, read backwards. Topics and groups may have dots in
 * their names, so it may be the dead letters of more than one topic.
 */
public final class DeadLetterName {
  static final String SUFFIX = ".dlq";

  private static final Name SUFFIX_BYTES = Name.of(SUFFIX);

  /** Each dot costs a lookup, and anyone may send a name. */
  private static final int MAX_DOTS = 16;

  private final byte[] bytes;

  /** The last dot before the suffix. */
  private final int lastDot;

  private DeadLetterName(byte[] bytes, int lastDot) {
    this.bytes = bytes;
    this.lastDot = lastDot;
  }

  /** Returns null for a name of any other form. */
  public static @Nullable DeadLetterName of(Name name) {
    byte[] bytes = name.toByteArray();
    int stemLength = bytes.length - SUFFIX.length();
    if (stemLength <= 0 || !SUFFIX_BYTES.is(bytes, stemLength, SUFFIX.length())) {
      return null;
    }
    int dot = dotBefore(bytes, stemLength);
    return dot < 0 ? null : new DeadLetterName(bytes, dot);
  }

  /** Returns the topic if the group's name has no dot, whether or not either exists. */
  public Name plainSource() {
    return Name.copyOf(bytes, 0, lastDot);
  }

  /**
   * Tests every topic there is whose dead letters could have this name. With too many dots it
   * fails.
   */
  public boolean everySource(Topics topics, Predicate<Name> test) {
    for (int dot = lastDot, dots = 1; dot >= 0; dot = dotBefore(bytes, dot), dots++) {
      Name source = Name.copyOf(bytes, 0, dot);
      if (dots > MAX_DOTS
          || (topics.topic(source).exists() && !test.test(topics.ownerOf(source)))) {
        return false;
      }
    }
    return true;
  }

  private static int dotBefore(byte[] bytes, int end) {
    int at = end - 1;
    while (at >= 0 && bytes[at] != '.') {
      at--;
    }
    return at;
  }
}
