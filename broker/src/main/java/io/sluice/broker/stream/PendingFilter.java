package io.sluice.broker.stream;

import org.jspecify.annotations.Nullable;

/** Selects pending entries. The pending list is indexed by each of the conditions. */
public record PendingFilter(
    long deliveredByMs, long dueByMs, long expiredByMs, @Nullable GroupConsumer owner) {
  public static final PendingFilter ALL = new PendingFilter(Long.MAX_VALUE, Long.MAX_VALUE, null);

  /** Those on their way to dead letters. */
  public static final PendingFilter DEAD = expiredBy(Long.MIN_VALUE);

  public PendingFilter(long deliveredByMs, long dueByMs, @Nullable GroupConsumer owner) {
    this(deliveredByMs, dueByMs, Long.MAX_VALUE, owner);
  }

  public static PendingFilter idleFor(long minIdleMs, long nowMs) {
    return minIdleMs <= 0 ? ALL : new PendingFilter(nowMs - minIdleMs, Long.MAX_VALUE, null);
  }

  /** Those whose deadline or wait is over. */
  public static PendingFilter dueBy(long nowMs) {
    return new PendingFilter(Long.MAX_VALUE, nowMs, null);
  }

  /** Those whose deadline is over, and the {@link #DEAD}. */
  public static PendingFilter expiredBy(long nowMs) {
    return new PendingFilter(Long.MAX_VALUE, Long.MAX_VALUE, nowMs, null);
  }

  public PendingFilter heldBy(GroupConsumer consumer) {
    return new PendingFilter(deliveredByMs, dueByMs, expiredByMs, consumer);
  }

  boolean matches(Delivery delivery) {
    return delivery.deliveredAtMs() <= deliveredByMs
        && delivery.dueAtMs() <= dueByMs
        && delivery.expiresAtMs() <= expiredByMs
        && (owner == null || owner == delivery.owner());
  }
}
