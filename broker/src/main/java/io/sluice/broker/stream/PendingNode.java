package io.sluice.broker.stream;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A node of the B+ tree behind {@link PendingList}.
 *
 * <p>Each node summarises the deliveries below it, so that a search skips the nodes that cannot
 * match. Removals leave a summary too wide rather than pay to recompute it; a search that it misled
 * then narrows it.
 *
 * <p>A snapshot is the root as it was. The list then moves to a new generation, and copies each
 * node of an earlier one before changing it. Only summaries, which a snapshot never reads, are
 * still changed in place.
 */
abstract sealed class PendingNode permits PendingPage, PendingBranch {
  /** Hears of entries that enter a state, or leave it. */
  @FunctionalInterface
  interface Tally {
    void add(Delivery state, int change);
  }

  final MemoryMeter memory;
  final int generation;
  private long earliestDeliveryMs = Long.MAX_VALUE;

  /** The lowest turn among those delivered at that time. */
  private long earliestTurn;

  private long earliestDueMs = Long.MAX_VALUE;
  private long earliestExpiryMs = Long.MAX_VALUE;
  private long ownerBits;

  PendingNode(MemoryMeter memory, int generation) {
    this.memory = memory;
    this.generation = generation;
  }

  /** Returns a node with the same contents and no summary, which takes this one's place. */
  abstract PendingNode copyInto(int newGeneration);

  abstract void forEachPart(Consumer<PendingPart> action);

  /** Returns this node, or the copy that must take its place before it is changed. */
  final PendingNode changeableIn(int current) {
    if (generation == current) {
      return this;
    }
    PendingNode copy = copyInto(current);
    copy.cover(this);
    return copy;
  }

  abstract boolean isEmpty();

  /** Tells whether the lowest tile here, of a node that is not empty, begins above an ID. */
  abstract boolean startsAfter(long ms, long seq);

  /** Returns where the lowest tile begins. */
  abstract EntryId lowerBound();

  abstract EntryId lastId();

  abstract List<PendingPart> partsOf(Tile ids);

  /** Puts entries in a state, or in none, and returns the upper part of this node if it split. */
  abstract @Nullable PendingNode set(Tile ids, @Nullable Delivery state, Tally tally);

  /** Takes the node out of the memory count. */
  abstract void discard();

  abstract @Nullable PendingRun search(EntryId from, PendingFilter filter);

  /** Widens the summary to cover everything directly below this node. */
  abstract void summariseContents();

  abstract void offerContents(DeliveryOrder order);

  /** Returns the first matching entries at or after the ID. */
  final @Nullable PendingRun find(EntryId from, PendingFilter filter) {
    GroupConsumer owner = filter.owner();
    if (earliestDeliveryMs > filter.deliveredByMs()
        || earliestDueMs > filter.dueByMs()
        || earliestExpiryMs > filter.expiredByMs()
        || (owner != null && (ownerBits & owner.ownerBit) == 0)) {
      return null;
    }
    PendingRun found = search(from, filter);
    if (found == null && !filter.equals(PendingFilter.ALL)) {
      resummarise();
    }
    return found;
  }

  final void resummarise() {
    earliestDeliveryMs = Long.MAX_VALUE;
    earliestDueMs = Long.MAX_VALUE;
    earliestExpiryMs = Long.MAX_VALUE;
    ownerBits = 0;
    summariseContents();
  }

  final void cover(Delivery delivery) {
    GroupConsumer owner = delivery.owner();
    long bits = owner == null ? 0 : owner.ownerBit;
    cover(delivery.deliveredAtMs(), delivery.turn(), delivery.dueAtMs(), bits);
    earliestExpiryMs = Math.min(earliestExpiryMs, delivery.expiresAtMs());
  }

  final void cover(PendingNode child) {
    cover(child.earliestDeliveryMs, child.earliestTurn, child.earliestDueMs, child.ownerBits);
    earliestExpiryMs = Math.min(earliestExpiryMs, child.earliestExpiryMs);
  }

  private void cover(long deliveredAtMs, long turn, long dueAtMs, long bits) {
    if (deliveredAtMs < earliestDeliveryMs
        || (deliveredAtMs == earliestDeliveryMs && turn < earliestTurn)) {
      earliestDeliveryMs = deliveredAtMs;
      earliestTurn = turn;
    }
    earliestDueMs = Math.min(earliestDueMs, dueAtMs);
    ownerBits |= bits;
  }

  final long earliestDeliveryMs() {
    return earliestDeliveryMs;
  }

  final long earliestTurn() {
    return earliestTurn;
  }

  final long earliestDueMs() {
    return earliestDueMs;
  }

  final long earliestExpiryMs() {
    return earliestExpiryMs;
  }
}
