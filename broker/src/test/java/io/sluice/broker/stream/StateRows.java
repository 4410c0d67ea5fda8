package io.sluice.broker.stream;

import io.sluice.broker.stream.StreamOperations.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A stream's whole state as labelled rows, so that a comparison can name the one that differs. */
final class StateRows {
  private final List<Object> shared = new ArrayList<>();
  private final List<Object> detail = new ArrayList<>();

  void counters(long length, EntryId last, EntryId maxDeleted, long added) {
    shared.add(List.of("length, last, max deleted, added", length, last, maxDeleted, added));
  }

  void ends(EntryId first, EntryId top) {
    shared.add(Arrays.asList("first, top", first, top));
  }

  void entries(Outcome range) {
    shared.add(range.reply());
  }

  void group(String name, EntryId position, long entriesRead) {
    shared.add(List.of("group, position, read", name, position, entriesRead));
  }

  void backlog(long lag, boolean hasUnread, EntryId oldestUnacked) {
    detail.add(Arrays.asList("lag, unread, oldest unacked", lag, hasUnread, oldestUnacked));
  }

  void pendingSummary(long count, EntryId first, EntryId last) {
    shared.add(Arrays.asList("pending count, first, last", count, first, last));
  }

  void consumer(String name, long pendingCount, long activeAtMs) {
    shared.add(List.of("consumer, pending", name, pendingCount));
    detail.add(List.of("consumer, active", name, activeAtMs));
  }

  void pending(EntryId id, String owner, long count, long deliveredAtMs, long dueAtMs) {
    shared.add(List.of("pending, owner, count", id, owner, count));
    detail.add(List.of("pending, delivered, due", id, deliveredAtMs, dueAtMs));
  }

  Outcome outcome() {
    return new Outcome(shared, detail);
  }
}
