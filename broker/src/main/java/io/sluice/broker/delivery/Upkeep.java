package io.sluice.broker.delivery;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Failures;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.PendingList;
import io.sluice.broker.stream.PendingRun;
import io.sluice.broker.stream.Policy;

/** The changes to a group that no consumer asks for: those of time, and those of an operator. */
public final class Upkeep {
  private static final int STEP_RUNS = 4096;
  private static final Name MOVED_BACK = Name.of("The group was moved back after a redrive.");

  private Upkeep() {}

  /** Returns when {@link #step} next has something to do, or there is a dead letter to move. */
  public static long nextStepMs(Group group) {
    long expiryMs = group.pending().earliestExpiryMs();
    if (!group.hasPolicy()) {
      return expiryMs;
    }
    Dispatch dispatch = Dispatch.of(group);
    if (!dispatch.isIndexed() || dispatch.hasPendingAhead()) {
      return Long.MIN_VALUE;
    }
    long atMs = Math.min(expiryMs, dispatch.nextSizeCheckMs());
    return hasNamesToExpire(group) ? Math.min(atMs, dispatch.consumerCheckMs) : atMs;
  }

  private static boolean hasNamesToExpire(Group group) {
    return group.policy().consumerExpiryMs() > 0 && !group.consumers().isEmpty();
  }

  /** Does a bounded amount. It may put the operation off. */
  public static void step(Group group, long nowMs) {
    Dispatch dispatch = Dispatch.of(group);
    if (group.hasPolicy() && dispatch.hasPendingAhead()) {
      forgetUnreached(group);
    }
    dispatch.checkSize(nowMs);
    dispatch.indexSome(nowMs);
    PendingFilter expired = PendingFilter.expiredBy(nowMs);
    PendingRun run = dispatch.isIndexed() ? group.pending().first(EntryId.MIN, expired) : null;
    for (int runs = 0;
        run != null && runs < STEP_RUNS;
        runs++, run = group.pending().after(run, expired)) {
      if (!run.delivery().isDead()) {
        Retries.expire(dispatch, run, nowMs);
      }
    }
    if (hasNamesToExpire(group) && dispatch.consumerCheckMs <= nowMs) {
      dispatch.consumerCheckMs = Consumers.removeIdle(group, nowMs);
    }
  }

  /** Gives a group a policy, or another one. What it has pending comes under it too. */
  public static void setPolicy(Group group, Policy policy, long nowMs) {
    Policy old = group.policy();
    boolean isFirst = !group.hasPolicy();
    group.setPolicy(policy);
    Dispatch dispatch = Dispatch.of(group);
    dispatch.consumerCheckMs = Long.MIN_VALUE;
    if (!isFirst && old.ordered() == policy.ordered() && old.keyField().equals(policy.keyField())) {
      return;
    }
    dispatch.forgetOrder();
    PendingList pending = group.pending();
    for (PendingRun run = pending.first(EntryId.MIN, PendingFilter.ALL);
        run != null;
        run = pending.after(run, PendingFilter.ALL)) {
      Delivery held = run.delivery();
      if (held.dueAtMs() == Delivery.NEVER_DUE || (held.isLinedUp() && !policy.ordered())) {
        group.hold(run.tile(), underPolicy(group, held, nowMs));
      }
    }
  }

  private static Delivery underPolicy(Group group, Delivery held, long nowMs) {
    if (held.owner() != null) {
      return new Delivery(
          held.owner(),
          held.deliveredAtMs(),
          held.count(),
          Ask.dueAtMs(group, 0, nowMs),
          0,
          held.failures());
    }
    // XNACK FATAL marks a message with the highest count.
    return held.waitingUntil(held.count() == Long.MAX_VALUE ? Delivery.DEAD : 0);
  }

  /**
   * Moves a group as XGROUP SETID does. Under a policy, what it will read again stops being
   * pending.
   */
  public static void move(Group group, EntryId position, long entriesRead) {
    group.moveTo(position, entriesRead);
    if (group.hasPolicy()) {
      forgetUnreached(group);
    }
  }

  /** Moves a group, which then delivers what is above the position and nothing else. */
  public static void seek(Group group, EntryId position) {
    PendingList pending = group.pending();
    for (PendingRun run; (run = pending.firstBetween(EntryId.MIN, position)) != null; ) {
      group.release(run.tile());
    }
    group.moveTo(position, Group.UNKNOWN_READ_COUNT);
    forgetUnreached(group);
  }

  /** A returned message may be the only copy, so it goes back to dead letters instead. */
  private static void forgetUnreached(Group group) {
    EntryId from = group.position().next();
    PendingRun run = from == null ? null : group.pending().first(from, PendingFilter.ALL);
    for (; run != null; run = group.pending().after(run, PendingFilter.ALL)) {
      long kept = 0;
      for (int i = 0; i < run.length(); i++) {
        kept |= group.returned().has(run.first().plus(i)) ? 1L << (run.first().seq() + i) : 0;
      }
      if (kept != run.tile().mask()) {
        group.release(run.tile().with(run.tile().mask() & ~kept));
      }
      if (kept != 0 && !run.delivery().isDead()) {
        group.hold(
            run.tile().with(kept),
            Delivery.unowned(0, Delivery.DEAD).with(Failures.NONE.plusOne(MOVED_BACK)));
      }
    }
    Dispatch.of(group).forgetOrder();
  }
}
