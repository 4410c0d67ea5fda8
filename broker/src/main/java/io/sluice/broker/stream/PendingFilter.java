package io.sluice.broker.stream;

import org.jspecify.annotations.Nullable;

/** Selects pending entries. The pending list is indexed by each of the three conditions. */
public record PendingFilter(long deliveredByMs, long dueByMs, @Nullable GroupConsumer owner) {
  public static final PendingFilter ALL = new PendingFilter(Long.MAX_VALUE, Long.MAX_VALUE, null);

  public static PendingFilter idleFor(long minIdleMs, long nowMs) {
    return minIdleMs <= 0 ? ALL : new PendingFilter(nowMs - minIdleMs, Long.MAX_VALUE, null);
  }

  public static PendingFilter dueBy(long nowMs) {
    return new PendingFilter(Long.MAX_VALUE, nowMs, null);
  }

  public PendingFilter heldBy(GroupConsumer consumer) {
    return new PendingFilter(deliveredByMs, dueByMs, consumer);
  }

  boolean matches(Delivery delivery) {
    return delivery.deliveredAtMs() <= deliveredByMs
        && delivery.dueAtMs() <= dueByMs
        && (owner == null || owner == delivery.owner());
  }
}
