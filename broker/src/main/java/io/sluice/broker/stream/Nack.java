package io.sluice.broker.stream;

import java.util.function.LongUnaryOperator;

/**
 * Hands a pending entry back to its group, as XNACK does. The entry then has no owner, and any
 * claim takes it at once. The kinds of nack differ in what becomes of the delivery count.
 */
public final class Nack {
  /** The delivery does not count: the consumer never tried. */
  public static final Nack SILENT = new Nack(count -> Math.max(0, count - 1));

  /** The delivery counts. */
  public static final Nack FAIL = new Nack(count -> count);

  /** The entry can never be processed, which the highest possible count marks. */
  public static final Nack FATAL = settingCount(Long.MAX_VALUE);

  private final LongUnaryOperator newCount;

  private Nack(LongUnaryOperator newCount) {
    this.newCount = newCount;
  }

  public static Nack settingCount(long count) {
    return new Nack(previous -> count);
  }

  /**
   * Nacks one entry, and tells whether anything happened.
   *
   * @param force whether to take an entry that is in the stream but not pending
   */
  public boolean apply(Group group, EntryId id, boolean force) {
    Delivery held = group.pending().get(id);
    if (held == null && !(force && group.stream().contains(id))) {
      return false;
    }
    long count = newCount.applyAsLong(held == null ? 0 : held.count());
    group.hold(new PendingRun(id, 1, Delivery.unowned(count, Delivery.NEVER_DUE)));
    return true;
  }
}
