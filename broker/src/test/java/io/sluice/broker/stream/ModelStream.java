package io.sluice.broker.stream;

import io.sluice.broker.stream.Deletions.AckedDeletion;
import io.sluice.broker.stream.Deletions.Fate;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Predicate;

/** A stream made as plainly as possible, to say what the core should answer. */
final class ModelStream implements ExtendedOperations {
  private final ModelLog log;
  private final NavigableMap<String, ModelGroup> groups = new TreeMap<>();

  ModelStream(int nodeEntries) {
    log = new ModelLog(nodeEntries);
  }

  @Override
  public IdRefusal append(EntryId first, List<List<String>> entries) {
    return log.append(first, entries);
  }

  @Override
  public EntryId appendWithin(long ms, List<String> fields) {
    EntryId id = log.nextId(ms, 1);
    return id == null || id.ms() != ms ? null : appendAt(ms, List.of(fields));
  }

  @Override
  public EntryId appendAt(long nowMs, List<List<String>> entries) {
    EntryId first = log.nextId(nowMs, entries.size());
    if (first != null) {
      log.append(first, entries);
    }
    return first;
  }

  @Override
  public boolean contains(EntryId id) {
    return log.entries.containsKey(id);
  }

  @Override
  public Fate delete(EntryId id, References references) {
    Fate fate = remove(id, references);
    if (fate == Fate.DELETED && id.isAfter(log.maxDeleted)) {
      log.maxDeleted = id;
    }
    return fate;
  }

  private Fate remove(EntryId id, References references) {
    if (references == References.ONLY_IF_ACKED
        && groups.values().stream().anyMatch(group -> group.needs(id))) {
      return Fate.STILL_REFERENCED;
    }
    if (references == References.DELETE) {
      groups.values().forEach(group -> group.pending.remove(id));
    }
    return log.entries.remove(id) == null ? Fate.MISSING : Fate.DELETED;
  }

  @Override
  public AckedDeletion ackAndDelete(String group, EntryId id, References references) {
    if (ack(group, id, 1) == 0) {
      return new AckedDeletion(Fate.MISSING, false);
    }
    boolean wasLive = contains(id);
    boolean kept = delete(id, references) == Fate.STILL_REFERENCED;
    return new AckedDeletion(kept ? Fate.STILL_REFERENCED : Fate.DELETED, wasLive && !kept);
  }

  @Override
  public long ack(String group, EntryId first, int count) {
    long acked = 0;
    for (int i = 0; i < count; i++) {
      acked += groups.get(group).pending.remove(first.plus(i)) == null ? 0 : 1;
    }
    return acked;
  }

  @Override
  public boolean nack(String group, EntryId id, NackKind kind, long newCount, boolean force) {
    return groups.get(group).nack(id, kind, newCount, force);
  }

  @Override
  public long trim(Trim trim) {
    Predicate<EntryId> old = id -> trim.minId() == null || trim.minId().isAfter(id);
    long dropped = 0;
    for (List<EntryId> node : log.nodes()) {
      List<EntryId> live = node.stream().filter(this::contains).toList();
      boolean canGoWhole =
          log.entries.size() - live.size() >= trim.maxLength() && node.stream().allMatch(old);
      boolean mustGoWhole = trim.references() == References.KEEP;
      if (trim.approximate()
          && (dropped + live.size() > trim.limit() || (mustGoWhole && !canGoWhole))) {
        break;
      }
      for (EntryId id : live) {
        if (log.entries.size() > trim.maxLength()
            && dropped < trim.limit()
            && old.test(id)
            && remove(id, trim.references()) == Fate.DELETED) {
          dropped++;
        }
      }
    }
    return dropped;
  }

  @Override
  public IdRefusal setId(EntryId last, OptionalLong added, EntryId maxDeleted) {
    return log.setId(last, added, maxDeleted);
  }

  @Override
  public Outcome range(EntryId low, EntryId high, boolean backward, Take take) {
    Visits visits = new Visits(take.accepted());
    for (EntryId id : backward ? log.entries.descendingKeySet() : log.entries.keySet()) {
      if (low.isAfter(id) || id.isAfter(high)) {
        continue;
      }
      if (visits.ids.size() == take.count() || !visits.offer(id, log.entries.get(id), 0)) {
        break;
      }
    }
    return visits.asRead(visits.ids.size());
  }

  @Override
  public boolean createGroup(String group, EntryId position, long entriesRead) {
    return groups.putIfAbsent(
            group, new ModelGroup(log, position, Math.min(entriesRead, log.added)))
        == null;
  }

  @Override
  public boolean destroyGroup(String group) {
    return groups.remove(group) != null;
  }

  @Override
  public void moveTo(String group, EntryId position, long entriesRead) {
    groups.get(group).position = position;
    groups.get(group).entriesRead = entriesRead;
  }

  @Override
  public long deleteConsumer(String group, String consumer) {
    return groups.get(group).deleteConsumer(consumer);
  }

  @Override
  public Outcome readNew(Caller caller, Take take, boolean noAck, long dueAtMs) {
    return groups.get(caller.group()).readNew(caller, take, noAck, dueAtMs);
  }

  @Override
  public Outcome readHistory(Caller caller, EntryId after, Take take) {
    return groups.get(caller.group()).readHistory(caller, after, take);
  }

  @Override
  public Outcome claim(Caller caller, List<EntryId> ids, ClaimTerms terms, int accepted) {
    return groups.get(caller.group()).claim(caller, ids, terms, accepted);
  }

  @Override
  public Outcome autoClaim(Caller caller, EntryId start, Take take, ClaimTerms terms) {
    return groups
        .get(caller.group())
        .sweep(caller, start, held -> true, take, 10L * take.count(), terms);
  }

  @Override
  public Outcome claimMatching(
      Caller caller,
      EntryId start,
      long minIdleMs,
      long dueByMs,
      String owner,
      Take take,
      long dueAtMs) {
    Predicate<ModelGroup.Held> filter =
        held ->
            held.isIdleFor(minIdleMs, caller.nowMs())
                && held.dueAtMs() <= dueByMs
                && (owner == null || owner.equals(held.owner()));
    ClaimTerms terms =
        new ClaimTerms(0, caller.nowMs(), dueAtMs, true, OptionalLong.empty(), false);
    return groups.get(caller.group()).sweep(caller, start, filter, take, Long.MAX_VALUE, terms);
  }

  @Override
  public List<Long> seenTimes() {
    return groups.values().stream().flatMap(group -> group.seenAtMs.values().stream()).toList();
  }

  @Override
  public Outcome state() {
    StateRows rows = new StateRows();
    rows.counters(log.entries.size(), log.last, log.maxDeleted, log.added);
    rows.ends(log.entries.ceilingKey(EntryId.MIN), log.entries.floorKey(EntryId.MAX));
    rows.entries(range(EntryId.MIN, EntryId.MAX, false, Take.ALL));
    groups.forEach((name, group) -> group.describe(name, rows));
    return rows.outcome();
  }
}
