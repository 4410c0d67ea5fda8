package io.sluice.broker.stream;

import java.util.OptionalLong;

/**
 * Which pending entries a claim takes, and the state in which it leaves them.
 *
 * @param minIdleMs entries that were delivered more recently stay where they are
 * @param deliveredAtMs the new delivery time
 * @param dueAtMs see {@link Delivery#dueAtMs}
 * @param countsAsDelivery whether the delivery count rises, which it does not for JUSTID
 * @param newCount a delivery count to set instead
 * @param force whether to take an entry that is in the stream but not pending
 */
public record ClaimTerms(
    long minIdleMs,
    long deliveredAtMs,
    long dueAtMs,
    boolean countsAsDelivery,
    OptionalLong newCount,
    boolean force,
    ClaimGate gate) {
  public ClaimTerms(
      long minIdleMs,
      long deliveredAtMs,
      long dueAtMs,
      boolean countsAsDelivery,
      OptionalLong newCount,
      boolean force) {
    this(minIdleMs, deliveredAtMs, dueAtMs, countsAsDelivery, newCount, force, ClaimGate.OPEN);
  }

  /** Returns the terms of an ordinary new delivery. */
  public static ClaimTerms redelivery(long minIdleMs, long nowMs, long dueAtMs) {
    return new ClaimTerms(minIdleMs, nowMs, dueAtMs, true, OptionalLong.empty(), false);
  }

  long countAfter(Delivery held) {
    return newCount.orElse(countsAsDelivery ? held.nextCount() : held.count());
  }
}
