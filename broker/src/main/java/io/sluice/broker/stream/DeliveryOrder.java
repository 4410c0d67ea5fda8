package io.sluice.broker.stream;

import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Walks a pending list from the longest idle to the most recently delivered. Nacked entries come
 * first, and equal times keep the order in which they were set.
 *
 * <p>The list is kept in ID order, so this opens its nodes best first, by their summaries. It is
 * void once the list changes.
 */
final class DeliveryOrder {
  /** A run, or a node that holds nothing earlier than this. */
  private record Candidate(
      long deliveredAtMs,
      long turn,
      EntryId first,
      @Nullable PendingNode node,
      @Nullable PendingRun run) {}

  private static final Comparator<Candidate> EARLIEST =
      Comparator.comparingLong(Candidate::deliveredAtMs)
          .thenComparingLong(Candidate::turn)
          .thenComparing(Candidate::first);

  private final PriorityQueue<Candidate> candidates = new PriorityQueue<>(EARLIEST);
  private final EntryId lowest;
  private final long deliveredByMs;

  /** Leaves out runs that lie wholly below an ID, or that were delivered after a time. */
  DeliveryOrder(PendingNode root, EntryId lowest, long deliveredByMs) {
    this.lowest = lowest;
    this.deliveredByMs = deliveredByMs;
    offer(root);
  }

  @Nullable PendingRun next() {
    for (Candidate best; (best = candidates.poll()) != null; ) {
      if (best.node == null) {
        return best.run;
      }
      best.node.offerContents(this);
      best.node.resummarise();
    }
    return null;
  }

  void offer(PendingNode node) {
    long earliestMs = node.earliestDeliveryMs();
    if (earliestMs <= deliveredByMs && !node.isEmpty() && !lowest.isAfter(node.lastId())) {
      candidates.add(new Candidate(earliestMs, node.earliestTurn(), node.lowerBound(), node, null));
    }
  }

  void offer(PendingRun run) {
    Delivery held = run.delivery();
    if (held.deliveredAtMs() <= deliveredByMs && !lowest.isAfter(run.last())) {
      candidates.add(new Candidate(held.deliveredAtMs(), held.turn(), run.first(), null, run));
    }
  }
}
