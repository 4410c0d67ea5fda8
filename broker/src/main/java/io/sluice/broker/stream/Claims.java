package io.sluice.broker.stream;

import io.sluice.broker.bytes.Name;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves pending entries to a consumer. An entry that has left the stream is dropped from the
 * pending list instead, idle or not, since nobody can work on it.
 */
public final class Claims {
  /** An autoclaim looks at no more than this many entries for each that it may take. */
  static final int LOOKS_PER_CLAIM = 10;

  /** Redis takes an entry that a claim forces into the list as delivered once, long ago. */
  private static final Delivery FORCED = Delivery.unowned(1, Delivery.NEVER_DUE);

  /** What a claim did with one ID. */
  public enum Result {
    CLAIMED,
    NOT_PENDING,
    NOT_IDLE,
    DELETED,
    /** The group's policy keeps it back. */
    HELD,
    /** The visitor declined this entry or an earlier one, or its block was unavailable. */
    DECLINED
  }

  /**
   * What an autoclaim did, besides the entries that it gave to the visitor.
   *
   * @param next where to carry on, or null at the end of the pending list
   */
  public record Sweep(@Nullable EntryId next, List<EntryId> deleted) {}

  private final Group group;
  private final ClaimTerms terms;
  private final long nowMs;
  private final EntryVisitor visitor;
  private final GroupCursor cursor;
  private final Handover handover;
  private final List<EntryId> deleted = new ArrayList<>();
  private long claimed;
  private @Nullable EntryId stoppedAt;

  private Claims(Group group, Name consumer, ClaimTerms terms, long nowMs, EntryVisitor visitor) {
    this.group = group;
    this.terms = terms;
    this.nowMs = nowMs;
    this.visitor = visitor;
    this.cursor = new GroupCursor(group);
    this.handover = new Handover(group, group.seeConsumer(consumer, nowMs));
  }

  /** Claims the named entries, as XCLAIM does, and returns a result for each. */
  public static List<Result> claim(
      Group group,
      Name consumer,
      List<EntryId> ids,
      ClaimTerms terms,
      long nowMs,
      EntryVisitor visitor) {
    Claims claims = new Claims(group, consumer, terms, nowMs, visitor);
    List<Result> results = new ArrayList<>(ids.size());
    Result result = null;
    for (EntryId id : ids) {
      if (result != Result.DECLINED) {
        // An ID may be named twice, and must then find what the first claim did.
        claims.handover.flushUnlessNext(id.ms(), id.seq());
        result = claims.claimOne(id, group.pending().get(id));
      }
      results.add(result);
    }
    claims.handover.finish(nowMs);
    return results;
  }

  /**
   * Claims idle entries from {@code start} on, as XAUTOCLAIM does. Entries found deleted count
   * toward {@code count}.
   */
  public static Sweep autoClaim(
      Group group,
      Name consumer,
      EntryId start,
      int count,
      ClaimTerms terms,
      long nowMs,
      EntryVisitor visitor) {
    Claims claims = new Claims(group, consumer, terms, nowMs, visitor);
    claims.sweep(start, PendingFilter.ALL, count, (long) count * LOOKS_PER_CLAIM);
    return new Sweep(claims.stoppedAt, claims.deleted);
  }

  /**
   * Claims the entries that match a filter, from {@code start} on. The index finds them, so the
   * entries between cost nothing.
   */
  public static Sweep claimMatching(
      Group group,
      Name consumer,
      EntryId start,
      PendingFilter filter,
      int count,
      ClaimTerms terms,
      long nowMs,
      EntryVisitor visitor) {
    Claims claims = new Claims(group, consumer, terms, nowMs, visitor);
    claims.sweep(start, filter, count, (long) count * LOOKS_PER_CLAIM);
    return new Sweep(claims.stoppedAt, claims.deleted);
  }

  private void sweep(EntryId start, PendingFilter filter, int count, long maxLooks) {
    PendingList pending = group.pending();
    long looks = 0;
    PendingRun run = pending.first(start, filter);
    for (; run != null && stoppedAt == null; run = pending.after(run, filter)) {
      for (int i = 0; i < run.length() && stoppedAt == null; i++) {
        EntryId id = run.first().plus(i);
        if (claimed + deleted.size() == count
            || looks++ == maxLooks
            || claimOne(id, run.delivery()) == Result.DECLINED) {
          stoppedAt = id;
        }
      }
    }
    handover.finish(nowMs);
  }

  private Result claimOne(EntryId id, @Nullable Delivery held) {
    try {
      return claimIfIdle(id, held);
    } catch (BlockUnavailable e) {
      return Result.DECLINED;
    }
  }

  private Result claimIfIdle(EntryId id, @Nullable Delivery held) {
    if (held == null && !terms.force()) {
      return Result.NOT_PENDING;
    }
    if (!cursor.find(id)) {
      if (held == null) {
        return Result.NOT_PENDING;
      }
      group.release(id, 1);
      deleted.add(id);
      return Result.DELETED;
    }
    Delivery previous = held == null ? FORCED : held;
    if (previous.idleMs(nowMs) < terms.minIdleMs()) {
      return Result.NOT_IDLE;
    }
    Failures failures = terms.gate().admit(id, previous);
    if (failures == null) {
      return Result.HELD;
    }
    long count = terms.countAfter(previous);
    if (!visitor.visit(cursor.entry(), count, failures.count())) {
      return Result.DECLINED;
    }
    terms.gate().taken(id, previous);
    handover.add(id.ms(), id.seq(), terms.deliveredAtMs(), count, terms.dueAtMs(), failures);
    if (terms.countsAsDelivery()) {
      group.counters().countDelivered(1, count);
    }
    claimed++;
    return Result.CLAIMED;
  }
}
