package io.sluice.broker.stream;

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
  final MemoryMeter memory;
  final int generation;
  private long earliestDeliveryMs = Long.MAX_VALUE;

  /** The lowest turn among those delivered at that time. */
  private long earliestTurn;

  private long earliestDueMs = Long.MAX_VALUE;
  private long ownerBits;

  PendingNode(MemoryMeter memory, int generation) {
    this.memory = memory;
    this.generation = generation;
  }

  /** Returns a node with the same contents and no summary, which takes this one's place. */
  abstract PendingNode copyInto(int newGeneration);

  abstract void forEachRun(Consumer<PendingRun> action);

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

  /** Tells whether the lowest ID here, of a node that is not empty, is above the given one. */
  abstract boolean startsAfter(EntryId id);

  abstract EntryId firstId();

  abstract EntryId lastId();

  /** Adds a run that overlaps none, and returns the upper part of this node if it had to split. */
  abstract @Nullable PendingNode insert(PendingRun run);

  /**
   * Removes part of one stored run. If that leaves entries on both sides, it removes the upper ones
   * too and returns them for insertion, so that a removal never splits a node.
   */
  abstract @Nullable PendingRun cut(PendingRun part);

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
    ownerBits = 0;
    summariseContents();
  }

  final void cover(Delivery delivery) {
    GroupConsumer owner = delivery.owner();
    long bits = owner == null ? 0 : owner.ownerBit;
    cover(delivery.deliveredAtMs(), delivery.turn(), delivery.dueAtMs(), bits);
  }

  final void cover(PendingNode child) {
    cover(child.earliestDeliveryMs, child.earliestTurn, child.earliestDueMs, child.ownerBits);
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
}
