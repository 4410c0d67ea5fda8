package io.sluice.client;

import io.sluice.client.internal.Checks;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What a topic keeps. Begin with {@link #KEEP_ALL} and add limits: a message goes once it is beyond
 * any of them, and every group has acked it.
 *
 * <pre>{@code
 * admin.setRetention("orders", Retention.KEEP_ALL.withMaxAge(Duration.ofDays(7))).join();
 * }</pre>
 *
 * @param maxAge by the time in a message's ID
 * @param maxBytes the stored size of the newest messages that stay, rounded up to a block
 * @param maxCount how many of the newest messages stay
 * @param whenAcked a message also goes as soon as every group has acked it, if there are groups
 * @param discardUnacked a message beyond a limit goes even if a group has not acked it. The broker
 *     refuses this without a limit
 * @param compact a message also goes once a later one has its key and every group has acked it
 */
public record Retention(
    Optional<Duration> maxAge,
    OptionalLong maxBytes,
    OptionalLong maxCount,
    boolean whenAcked,
    boolean discardUnacked,
    boolean compact) {

  /** The default. */
  public static final Retention KEEP_ALL =
      new Retention(
          Optional.empty(), OptionalLong.empty(), OptionalLong.empty(), false, false, false);

  public Retention {
    maxAge.ifPresent(age -> Checks.millis("The maximum age", age, 1, Long.MAX_VALUE));
    maxBytes.ifPresent(bytes -> requirePositive("size", bytes));
    maxCount.ifPresent(count -> requirePositive("count", count));
  }

  public Retention withMaxAge(Duration age) {
    return new Retention(Optional.of(age), maxBytes, maxCount, whenAcked, discardUnacked, compact);
  }

  public Retention withMaxBytes(long bytes) {
    return new Retention(
        maxAge, OptionalLong.of(bytes), maxCount, whenAcked, discardUnacked, compact);
  }

  public Retention withMaxCount(long count) {
    return new Retention(
        maxAge, maxBytes, OptionalLong.of(count), whenAcked, discardUnacked, compact);
  }

  public Retention withWhenAcked(boolean on) {
    return new Retention(maxAge, maxBytes, maxCount, on, discardUnacked, compact);
  }

  public Retention withDiscardUnacked(boolean on) {
    return new Retention(maxAge, maxBytes, maxCount, whenAcked, on, compact);
  }

  public Retention withCompact(boolean on) {
    return new Retention(maxAge, maxBytes, maxCount, whenAcked, discardUnacked, on);
  }

  io.sluice.v1.Retention toWire() {
    return io.sluice.v1.Retention.newBuilder()
        .setMaxAgeMs(maxAge.map(Duration::toMillis).orElse(0L))
        .setMaxBytes(maxBytes.orElse(0))
        .setMaxCount(maxCount.orElse(0))
        .setWhenAcked(whenAcked)
        .setDiscardUnacked(discardUnacked)
        .setCompact(compact)
        .build();
  }

  static Retention fromWire(io.sluice.v1.Retention wire) {
    return new Retention(
        Optional.of(wire.getMaxAgeMs()).filter(ms -> ms != 0).map(Duration::ofMillis),
        limit(wire.getMaxBytes()),
        limit(wire.getMaxCount()),
        wire.getWhenAcked(),
        wire.getDiscardUnacked(),
        wire.getCompact());
  }

  private static OptionalLong limit(long wire) {
    return wire == 0 ? OptionalLong.empty() : OptionalLong.of(wire);
  }

  private static void requirePositive(String what, long limit) {
    if (limit < 1) {
      throw new IllegalArgumentException(
          "The maximum %s must be at least 1, and is %d.".formatted(what, limit));
    }
  }
}
