package io.sluice.broker.stream;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The IDs that retention has yet to look at: all above a frontier, and ranges below it that have
 * been acked since it passed. Any other entry is pending, so stuck ones are not looked at again.
 */
final class Unjudged {
  /** At this many, the ranges that lie closest are joined, with what is between them. */
  private static final int MAX_RANGES = 64;

  private record Range(EntryId from, EntryId to) {}

  private final Queue<Range> reopened = new PriorityQueue<>(1, Comparator.comparing(Range::from));
  private EntryId frontier = EntryId.MIN;

  /** Returns the lowest, or null if the IDs have run out. */
  @Nullable EntryId first() {
    return reopened.isEmpty() ? frontier.next() : reopened.element().from();
  }

  void judgeThrough(EntryId id) {
    EntryId next = id.next();
    while (!reopened.isEmpty() && !reopened.element().from().isAfter(id)) {
      Range range = reopened.remove();
      if (next != null && range.to().isAfter(id)) {
        reopened.add(new Range(next, range.to()));
      }
    }
    frontier = EntryId.max(frontier, id);
  }

  void reopen(EntryId from, EntryId to) {
    if (!from.isAfter(frontier)) {
      reopened.add(new Range(from, to));
      if (reopened.size() == MAX_RANGES) {
        joinClosest();
      }
    }
  }

  void reopenAfter(EntryId id) {
    if (frontier.isAfter(id)) {
      frontier = id;
      reopened.removeIf(range -> range.from().isAfter(id));
    }
  }

  private void joinClosest() {
    List<Range> ranges = reopened.stream().sorted(Comparator.comparing(Range::from)).toList();
    double[] gaps = new double[ranges.size() - 1];
    Arrays.setAll(gaps, i -> distance(ranges.get(i).to(), ranges.get(i + 1).from()));
    double median = Arrays.stream(gaps).sorted().toArray()[gaps.length / 2];
    reopened.clear();
    Range joined = ranges.get(0);
    for (int i = 0; i < gaps.length; i++) {
      Range next = ranges.get(i + 1);
      if (gaps[i] > median) {
        reopened.add(joined);
        joined = next;
      } else if (next.to().isAfter(joined.to())) {
        joined = new Range(joined.from(), next.to());
      }
    }
    reopened.add(joined);
  }

  /** Only a guess at how much lies between: a poor one costs time, and loses nothing. */
  private static double distance(EntryId from, EntryId to) {
    return 1e6 * (double) (to.ms() - from.ms()) + (double) (to.seq() - from.seq());
  }
}
