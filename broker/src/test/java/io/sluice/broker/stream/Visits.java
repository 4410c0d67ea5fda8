package io.sluice.broker.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.stream.Claims.Result;
import io.sluice.broker.stream.StreamOperations.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Notes what a read delivers, and declines once it has had enough. */
final class Visits implements EntryVisitor {
  final List<EntryId> ids = new ArrayList<>();

  /** Each entry as its ID and its fields, which are null if it has been deleted. */
  final List<Object> entries = new ArrayList<>();

  final List<Long> deliveryCounts = new ArrayList<>();
  private final int accepted;
  private boolean declined;

  Visits(int accepted) {
    this.accepted = accepted;
  }

  @Override
  public boolean visit(Entry entry, long deliveryCount) {
    int announced = entry.fieldsLeft();
    List<String> fields = new ArrayList<>();
    while (entry.nextField()) {
      fields.add(new String(entry.bytes(), entry.nameOffset(), entry.nameLength(), UTF_8));
      fields.add(new String(entry.bytes(), entry.valueOffset(), entry.valueLength(), UTF_8));
    }
    if (fields.size() != 2 * announced) {
      throw new AssertionError(announced + " fields announced for " + fields);
    }
    return offer(entry.id(), fields, deliveryCount);
  }

  boolean offer(EntryId id, List<String> fields, long deliveryCount) {
    if (declined) {
      throw new AssertionError("Offered " + id + " after declining an entry");
    }
    declined = ids.size() == accepted;
    if (!declined) {
      ids.add(id);
      entries.add(Arrays.asList(id, fields));
      deliveryCounts.add(deliveryCount);
    }
    return !declined;
  }

  Outcome asRead(long taken) {
    return new Outcome(entries, List.of(taken, deliveryCounts));
  }

  Outcome asClaim(List<Result> results) {
    return new Outcome(ids, List.of(results, entries, deliveryCounts));
  }

  Outcome asSweep(EntryId next, List<EntryId> deleted) {
    return new Outcome(Arrays.asList(next, ids, deleted), List.of(entries, deliveryCounts));
  }
}
