package io.sluice.broker.stream;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * All that freezing must preserve, as rows. Frozen bytes cannot be compared instead, because
 * thawing may join pending runs that were apart.
 */
final class Contents {
  private Contents() {}

  static List<Object> of(Stream stream) {
    List<Object> rows = new ArrayList<>();
    rows.add(List.of(stream.length(), stream.lastId(), stream.maxDeletedId()));
    rows.add(Arrays.asList(stream.entriesAdded(), stream.firstId(), stream.topId()));
    rows.add(stream.retention());
    Visits visits = new Visits(Integer.MAX_VALUE);
    Ranges.forward(stream, EntryId.MIN, EntryId.MAX, Long.MAX_VALUE, visits);
    rows.add(visits.entries);
    for (Group group : stream.groups().values()) {
      rows.add(List.of(group.name(), group.position(), group.entriesRead(), group.lag()));
      for (GroupConsumer consumer : group.consumers().values()) {
        rows.add(List.of(consumer.name(), consumer.seenAtMs(), consumer.activeAtMs()));
        rows.add(List.of(consumer.isSubscribed(), consumer.pendingCount()));
      }
      addPending(group.pending(), rows);
    }
    if (stream.hasIdempotentIds()) {
      rows.add(stream.idempotentIds().report());
      rows.addAll(stream.idempotentIds().uses());
    }
    return rows;
  }

  private static void addPending(PendingList pending, List<Object> rows) {
    rows.add(Arrays.asList(pending.count(), pending.unownedCount(), pending.lastId()));
    PendingRun previous = null;
    for (PendingRun run = pending.first(EntryId.MIN, PendingFilter.ALL);
        run != null;
        run = pending.after(run, PendingFilter.ALL)) {
      Delivery held = run.delivery();
      if (previous == null
          || !previous.delivery().equals(held)
          || !previous.last().plus(1).equals(run.first())) {
        rows.add(Arrays.asList(previous == null ? null : previous.last(), run.first()));
        rows.add(Arrays.asList(held.owner() == null ? null : held.owner().name(), held.count()));
        rows.add(List.of(held.deliveredAtMs(), held.dueAtMs(), held.turn()));
      }
      previous = run;
    }
  }
}
