package io.sluice.broker.stream;

import io.sluice.broker.stream.Claims.Result;
import io.sluice.broker.stream.StreamOperations.Caller;
import io.sluice.broker.stream.StreamOperations.NackKind;
import io.sluice.broker.stream.StreamOperations.Outcome;
import io.sluice.broker.stream.StreamOperations.Take;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** A consumer group of the model, with one object for each pending entry. */
final class ModelGroup {
  private static final String NOBODY = "";

  record Held(String owner, long deliveredAtMs, long count, long dueAtMs) {
    boolean isIdleFor(long minIdleMs, long nowMs) {
      return owner.equals(NOBODY) || minIdleMs == 0 || nowMs - deliveredAtMs >= minIdleMs;
    }

    long oneMore() {
      return Math.max(count, count + 1);
    }
  }

  final NavigableMap<EntryId, Held> pending = new TreeMap<>();
  final NavigableMap<String, Long> seenAtMs = new TreeMap<>();
  EntryId position;
  long entriesRead;
  private final Map<String, Long> activeAtMs = new HashMap<>();
  private final ModelLog log;

  ModelGroup(ModelLog log, EntryId position, long entriesRead) {
    this.log = log;
    this.position = position;
    this.entriesRead = entriesRead;
  }

  boolean needs(EntryId id) {
    return pending.containsKey(id) || id.isAfter(position);
  }

  long deleteConsumer(String consumer) {
    int before = pending.size();
    pending.values().removeIf(held -> held.owner().equals(consumer));
    seenAtMs.remove(consumer);
    activeAtMs.remove(consumer);
    return (long) before - pending.size();
  }

  boolean nack(EntryId id, NackKind kind, long newCount, boolean force) {
    if (!pending.containsKey(id) && !(force && log.entries.containsKey(id))) {
      return false;
    }
    long before = pending.containsKey(id) ? pending.get(id).count() : 0;
    long count =
        switch (kind) {
          case SILENT -> before == 0 ? 0 : before - 1;
          case FAIL -> before;
          case FATAL -> Long.MAX_VALUE;
          case SET_COUNT -> newCount;
        };
    pending.put(id, new Held(NOBODY, Long.MIN_VALUE, count, Delivery.NEVER_DUE));
    return true;
  }

  Outcome readNew(Caller caller, Take take, boolean noAck, long dueAtMs) {
    Visits visits = arrive(caller, take.accepted());
    for (EntryId id : log.entries.tailMap(position, false).keySet()) {
      if (visits.ids.size() == take.count() || !visits.offer(id, log.entries.get(id), 1)) {
        break;
      }
      entriesRead = log.readCountAt(id, position, entriesRead);
      position = id;
      if (!noAck) {
        pending.put(id, new Held(caller.consumer(), caller.nowMs(), 1, dueAtMs));
        activeAtMs.put(caller.consumer(), caller.nowMs());
      }
    }
    return visits.asRead(visits.ids.size());
  }

  Outcome readHistory(Caller caller, EntryId after, Take take) {
    Visits visits = arrive(caller, take.accepted());
    for (EntryId id : List.copyOf(pending.tailMap(after, false).keySet())) {
      Held held = pending.get(id);
      if (!held.owner().equals(caller.consumer())) {
        continue;
      }
      List<String> fields = log.entries.get(id);
      if (visits.ids.size() == take.count()
          || !visits.offer(id, fields, fields == null ? 0 : held.oneMore())) {
        break;
      }
      if (fields != null) {
        pending.put(id, new Held(held.owner(), caller.nowMs(), held.oneMore(), held.dueAtMs()));
      }
    }
    return visits.asRead(visits.ids.size());
  }

  Outcome claim(Caller caller, List<EntryId> ids, ClaimTerms terms, int accepted) {
    Visits visits = arrive(caller, accepted);
    List<Result> results = new ArrayList<>();
    for (EntryId id : ids) {
      results.add(
          results.contains(Result.DECLINED)
              ? Result.DECLINED
              : claimOne(caller, id, terms, visits));
    }
    return visits.asClaim(results);
  }

  Outcome sweep(
      Caller caller,
      EntryId start,
      Predicate<Held> filter,
      Take take,
      long maxLooks,
      ClaimTerms terms) {
    Visits visits = arrive(caller, take.accepted());
    List<EntryId> candidates =
        pending.tailMap(start, true).keySet().stream()
            .filter(id -> filter.test(pending.get(id)))
            .toList();
    List<EntryId> deleted = new ArrayList<>();
    int looks = 0;
    for (;
        looks < Math.min(candidates.size(), maxLooks)
            && visits.ids.size() + deleted.size() < take.count();
        looks++) {
      Result result = claimOne(caller, candidates.get(looks), terms, visits);
      if (result == Result.DECLINED) {
        break;
      } else if (result == Result.DELETED) {
        deleted.add(candidates.get(looks));
      }
    }
    return visits.asSweep(looks < candidates.size() ? candidates.get(looks) : null, deleted);
  }

  private Result claimOne(Caller caller, EntryId id, ClaimTerms terms, Visits visits) {
    if (!log.entries.containsKey(id)) {
      return pending.remove(id) == null ? Result.NOT_PENDING : Result.DELETED;
    }
    Held held = pending.getOrDefault(id, terms.force() ? new Held(NOBODY, 0, 1, 0) : null);
    if (held == null) {
      return Result.NOT_PENDING;
    }
    if (!held.isIdleFor(terms.minIdleMs(), caller.nowMs())) {
      return Result.NOT_IDLE;
    }
    long count = terms.newCount().orElse(terms.countsAsDelivery() ? held.oneMore() : held.count());
    if (!visits.offer(id, log.entries.get(id), count)) {
      return Result.DECLINED;
    }
    pending.put(id, new Held(caller.consumer(), terms.deliveredAtMs(), count, terms.dueAtMs()));
    activeAtMs.put(caller.consumer(), caller.nowMs());
    return Result.CLAIMED;
  }

  private Visits arrive(Caller caller, int accepted) {
    seenAtMs.put(caller.consumer(), caller.nowMs());
    return new Visits(accepted);
  }

  void describe(String name, StateRows rows) {
    int lag = log.entries.tailMap(position, false).size();
    List<EntryId> unacked = new ArrayList<>(pending.keySet());
    unacked.addAll(log.entries.tailMap(position, false).keySet());
    rows.group(name, position, entriesRead);
    rows.backlog(lag, lag > 0, unacked.isEmpty() ? null : Collections.min(unacked));
    rows.pendingSummary(
        pending.size(), pending.ceilingKey(EntryId.MIN), pending.floorKey(EntryId.MAX));
    for (String consumer : seenAtMs.keySet()) {
      long count = pending.values().stream().filter(held -> held.owner().equals(consumer)).count();
      rows.consumer(consumer, count, activeAtMs.getOrDefault(consumer, -1L));
    }
    pending.forEach(
        (id, held) ->
            rows.pending(id, held.owner(), held.count(), held.deliveredAtMs(), held.dueAtMs()));
  }
}
