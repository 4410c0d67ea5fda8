package io.sluice.client;

import io.sluice.client.internal.Checks;
import java.util.Locale;
import java.util.Objects;

/**
 * A right on some topics, in every database.
 *
 * @param pattern a topic's name, in which each {@code *} stands for any bytes or none
 */
public record Grant(Right right, String pattern) {
  /** What a grant allows. Each includes {@link #MONITOR}. */
  public enum Right {
    /** See a topic's name, settings, counts, groups and lag, and no message. */
    MONITOR,
    /** Add messages. */
    PUBLISH,
    /** Read messages, create groups, and settle and claim what they deliver. */
    CONSUME,
    /** Everything. On the pattern {@code *}, that includes users and backups. */
    ADMIN
  }

  private static final String WIRE_PREFIX = "RIGHT_";

  public Grant {
    Objects.requireNonNull(right, "right");
    Checks.name("topic", pattern);
  }

  public static Grant monitor(String pattern) {
    return new Grant(Right.MONITOR, pattern);
  }

  public static Grant publish(String pattern) {
    return new Grant(Right.PUBLISH, pattern);
  }

  public static Grant consume(String pattern) {
    return new Grant(Right.CONSUME, pattern);
  }

  public static Grant admin(String pattern) {
    return new Grant(Right.ADMIN, pattern);
  }

  static Grant fromWire(io.sluice.v1.Grant wire) {
    return new Grant(
        Right.valueOf(wire.getRight().name().replace(WIRE_PREFIX, "")), wire.getPattern());
  }

  io.sluice.v1.Grant toWire() {
    return io.sluice.v1.Grant.newBuilder()
        .setRight(io.sluice.v1.Right.valueOf(WIRE_PREFIX + right.name()))
        .setPattern(pattern)
        .build();
  }

  /** Returns the right and the pattern, as in {@code consume:orders.*}. */
  @Override
  public String toString() {
    return right.name().toLowerCase(Locale.ROOT) + ":" + pattern;
  }
}
