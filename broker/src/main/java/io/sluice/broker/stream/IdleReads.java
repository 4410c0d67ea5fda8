package io.sluice.broker.stream;

import io.sluice.broker.bytes.Name;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Delivers pending entries again, longest idle first, as XREADGROUP CLAIM does. A nacked entry
 * counts as delivered at time 0. One that has left the stream is passed over, and stays pending.
 */
public final class IdleReads {
  /** Receives each entry with the state that it had, and may decline it as any visitor may. */
  @FunctionalInterface
  public interface Visitor {
    boolean visit(Entry entry, long idleMs, long earlierDeliveries);
  }

  private IdleReads() {}

  /** Gives the consumer up to {@code count} entries, and returns how many the visitor took. */
  public static long read(
      Group group, Name consumer, long minIdleMs, long count, long nowMs, Visitor visitor) {
    Handover handover = new Handover(group, group.seeConsumer(consumer, nowMs));
    DeliveryOrder order = candidates(group, minIdleMs, nowMs);
    if (order == null) {
      return 0;
    }
    EntryCursor cursor = group.stream().cursor();
    List<PendingRun> taken = new ArrayList<>();
    boolean wanted = true;
    try {
      for (PendingRun run; wanted && (run = order.next()) != null; ) {
        Delivery held = run.delivery();
        long idleMs = Math.max(0, nowMs - Math.max(0, held.deliveredAtMs()));
        EntryId last = run.last();
        for (boolean more = cursor.seek(run.first());
            wanted && more && !cursor.isAfter(last);
            more = cursor.next()) {
          wanted = visitor.visit(cursor.entry(), idleMs, held.count());
          if (wanted) {
            taken.add(new PendingRun(cursor.id(), 1, held));
            wanted = taken.size() < count;
          }
        }
      }
    } catch (BlockUnavailable e) {
      wanted = false;
    }
    if (wanted && taken.isEmpty()) {
      long deliveredByMs = PendingFilter.idleFor(minIdleMs, nowMs).deliveredByMs();
      group.pending().claimableSinceMs = earliestClaimableMs(group, deliveredByMs);
    }
    for (PendingRun one : taken) {
      long deliveries = one.delivery().nextCount();
      handover.add(
          one.first().ms(),
          one.first().seq(),
          nowMs,
          deliveries,
          Delivery.NEVER_DUE,
          one.delivery().failures());
      group.counters().countDelivered(1, deliveries);
    }
    handover.finish(nowMs);
    return taken.size();
  }

  /** Returns the runs that have been idle for long enough, or null if none is in the stream. */
  static @Nullable DeliveryOrder candidates(Group group, long minIdleMs, long nowMs) {
    long deliveredByMs = PendingFilter.idleFor(minIdleMs, nowMs).deliveredByMs();
    long sinceMs = Math.max(0, group.pending().claimableSinceMs);
    return sinceMs > deliveredByMs || sinceMs == Long.MAX_VALUE
        ? null
        : inDeliveryOrder(group, deliveredByMs);
  }

  /**
   * Returns since when the first entry that a read could take has been idle, or {@link
   * Long#MAX_VALUE} if there is none. A result above {@code exactUpToMs} may be too early, and so
   * may one that rests on a block on disk, until a read has found nothing there.
   */
  public static long idleSinceMs(Group group, long exactUpToMs) {
    PendingList pending = group.pending();
    if (pending.claimableSinceMs <= Math.min(exactUpToMs, Long.MAX_VALUE - 1)) {
      long knownMs = pending.claimableSinceMs;
      pending.claimableSinceMs =
          earliestClaimableMs(group, knownMs == Long.MIN_VALUE ? null : knownMs - 1);
    }
    return Math.max(0, pending.claimableSinceMs);
  }

  /** Reads nothing from disk. Runs delivered up to {@code goneByMs} are known to be deleted. */
  private static long earliestClaimableMs(Group group, @Nullable Long goneByMs) {
    DeliveryOrder order = inDeliveryOrder(group, Long.MAX_VALUE);
    EntryCursor cursor = group.stream().cursor();
    for (PendingRun run; (run = order.next()) != null; ) {
      long deliveredAtMs = run.delivery().deliveredAtMs();
      if (goneByMs != null && deliveredAtMs <= goneByMs) {
        continue;
      }
      Block around = group.stream().log().blockAround(run.first());
      if ((around != null && !around.body.isResident())
          || (cursor.seek(run.first()) && !cursor.isAfter(run.last()))) {
        return deliveredAtMs;
      }
    }
    return Long.MAX_VALUE;
  }

  private static DeliveryOrder inDeliveryOrder(Group group, long deliveredByMs) {
    EntryId lowest = Objects.requireNonNullElse(group.stream().firstId(), EntryId.MAX);
    return group.pending().inDeliveryOrder(lowest, deliveredByMs);
  }
}
