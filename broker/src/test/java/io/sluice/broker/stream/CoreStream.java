package io.sluice.broker.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.ItemSink;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Deletions.AckedDeletion;
import io.sluice.broker.stream.Deletions.Fate;
import io.sluice.broker.testing.MemoryBlocks;
import io.sluice.v1.Outcome;
import java.util.List;
import java.util.OptionalLong;

/** Drives the real core as a command layer would. */
final class CoreStream implements ExtendedOperations {
  private static final Name KEY = Name.of("s");

  final MemoryMeter total = new MemoryMeter();
  final NodeLimits limits;
  final MemoryBlocks blocks;
  private final StreamEffects effects;
  private final EntryBatch batch = new EntryBatch();
  private Stream stream;

  CoreStream(NodeLimits limits, StreamEffects effects) {
    this(limits, effects, MemoryBlocks.unused());
  }

  CoreStream(NodeLimits limits, StreamEffects effects, MemoryBlocks blocks) {
    this.blocks = blocks;
    this.limits = limits;
    this.effects = effects;
    this.stream = new Stream(new StreamKey(0, KEY), effects, blocks, total);
  }

  Stream stream() {
    return stream;
  }

  Group group(String name) {
    return stream.group(Name.of(name));
  }

  byte[] freeze() {
    ByteWriter out = new ByteWriter(0);
    FrozenStream.freeze(stream, ItemSink.into(out));
    return out.toByteArray();
  }

  /** Puts the thawed stream in the place of the present one. */
  void thaw(byte[] frozen) {
    Stream thawed = new Stream(new StreamKey(0, KEY), effects, blocks, total);
    ByteReader in = new ByteReader(frozen, 0, frozen.length);
    try {
      FrozenStream.thaw(() -> in, thawed);
    } catch (MalformedBytes e) {
      thawed.discard();
      throw e;
    }
    stream.discard();
    stream = thawed;
  }

  @Override
  public IdRefusal append(EntryId first, List<List<String>> entries) {
    IdRefusal refusal = stream.checkAppend(first);
    if (refusal == null) {
      store(first, entries);
    }
    return refusal;
  }

  @Override
  public EntryId appendWithin(long ms, List<String> fields) {
    return store(stream.nextIdWithin(ms), List.of(fields));
  }

  @Override
  public EntryId appendAt(long nowMs, List<List<String>> entries) {
    return store(stream.nextId(nowMs, entries.size()), entries);
  }

  private EntryId store(EntryId first, List<List<String>> entries) {
    if (first == null) {
      return null;
    }
    batch.clear();
    for (List<String> fields : entries) {
      batch.beginEntry();
      for (int i = 0; i < fields.size(); i += 2) {
        byte[] name = fields.get(i).getBytes(UTF_8);
        byte[] value = fields.get(i + 1).getBytes(UTF_8);
        batch.addField(name, 0, name.length, value, 0, value.length);
      }
      batch.endEntry();
    }
    stream.append(first, batch.count(), batch.packed(), limits);
    return first;
  }

  @Override
  public boolean contains(EntryId id) {
    return stream.contains(id);
  }

  @Override
  public Fate delete(EntryId id, References references) {
    return Deletions.delete(stream, id, references);
  }

  @Override
  public AckedDeletion ackAndDelete(String group, EntryId id, References references) {
    return Deletions.ackAndDelete(group(group), id, references);
  }

  @Override
  public long ack(String group, EntryId first, int count) {
    return group(group).release(first, count);
  }

  @Override
  public boolean nack(String group, EntryId id, NackKind kind, long newCount, boolean force) {
    Nack nack =
        switch (kind) {
          case SILENT -> Nack.SILENT;
          case FAIL -> Nack.FAIL;
          case FATAL -> Nack.FATAL;
          case SET_COUNT -> Nack.settingCount(newCount);
        };
    return nack.apply(group(group), id, force);
  }

  @Override
  public long trim(Trim trim) {
    return trim.apply(stream);
  }

  @Override
  public IdRefusal setId(EntryId last, OptionalLong added, EntryId maxDeleted) {
    return stream.setId(last, added, maxDeleted);
  }

  @Override
  public Outcome range(EntryId low, EntryId high, boolean backward, Take take) {
    Visits visits = new Visits(take.accepted());
    return visits.asRead(
        backward
            ? Ranges.backward(stream, low, high, take.count(), visits)
            : Ranges.forward(stream, low, high, take.count(), visits));
  }

  @Override
  public boolean createGroup(String group, EntryId position, long entriesRead) {
    return stream.createGroup(Name.of(group), position, entriesRead) != null;
  }

  @Override
  public boolean destroyGroup(String group) {
    return stream.destroyGroup(Name.of(group));
  }

  @Override
  public void moveTo(String group, EntryId position, long entriesRead) {
    group(group).moveTo(position, entriesRead);
  }

  @Override
  public long deleteConsumer(String group, String consumer) {
    return group(group).deleteConsumer(Name.of(consumer));
  }

  @Override
  public Outcome readNew(Caller caller, Take take, boolean noAck, long dueAtMs) {
    Visits visits = new Visits(take.accepted());
    Group group = group(caller.group());
    Name consumer = Name.of(caller.consumer());
    return visits.asRead(
        noAck
            ? GroupReads.readNewWithoutAck(group, consumer, take.count(), caller.nowMs(), visits)
            : GroupReads.readNew(group, consumer, take.count(), dueAtMs, caller.nowMs(), visits));
  }

  @Override
  public Outcome readHistory(Caller caller, EntryId after, Take take) {
    Visits visits = new Visits(take.accepted());
    return visits.asRead(
        GroupReads.readHistory(
            group(caller.group()),
            Name.of(caller.consumer()),
            after,
            take.count(),
            caller.nowMs(),
            visits,
            id -> visits.offer(id, null, 0)));
  }

  @Override
  public Outcome claim(Caller caller, List<EntryId> ids, ClaimTerms terms, int accepted) {
    Visits visits = new Visits(accepted);
    return visits.asClaim(
        Claims.claim(
            group(caller.group()), Name.of(caller.consumer()), ids, terms, caller.nowMs(), visits));
  }

  @Override
  public Outcome autoClaim(Caller caller, EntryId start, Take take, ClaimTerms terms) {
    Visits visits = new Visits(take.accepted());
    Claims.Sweep sweep =
        Claims.autoClaim(
            group(caller.group()),
            Name.of(caller.consumer()),
            start,
            take.count(),
            terms,
            caller.nowMs(),
            visits);
    return visits.asSweep(sweep.next(), sweep.deleted());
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
    Group group = group(caller.group());
    PendingFilter filter =
        new PendingFilter(
            PendingFilter.idleFor(minIdleMs, caller.nowMs()).deliveredByMs(),
            dueByMs,
            owner == null ? null : group.consumer(Name.of(owner)));
    Visits visits = new Visits(take.accepted());
    Claims.Sweep sweep =
        Claims.claimMatching(
            group,
            Name.of(caller.consumer()),
            start,
            filter,
            take.count(),
            ClaimTerms.redelivery(0, caller.nowMs(), dueAtMs),
            caller.nowMs(),
            visits);
    return visits.asSweep(sweep.next(), sweep.deleted());
  }

  @Override
  public List<Long> seenTimes() {
    return stream.groups().values().stream()
        .flatMap(group -> group.consumers().values().stream())
        .map(GroupConsumer::seenAtMs)
        .toList();
  }

  @Override
  public Outcome state() {
    StateRows rows = new StateRows();
    rows.counters(stream.length(), stream.lastId(), stream.maxDeletedId(), stream.entriesAdded());
    rows.ends(stream.firstId(), stream.topId());
    rows.entries(range(EntryId.MIN, EntryId.MAX, false, Take.ALL));
    for (Group group : stream.groups().values()) {
      PendingList pending = group.pending();
      rows.group(group.name().toString(), group.position(), group.entriesRead());
      rows.backlog(group.lag(), group.hasUnread(), group.oldestUnackedId());
      rows.pendingSummary(pending.count(), pending.firstId(), pending.lastId());
      for (GroupConsumer consumer : group.consumers().values()) {
        rows.consumer(consumer.name().toString(), consumer.pendingCount(), consumer.activeAtMs());
      }
      pending.forEach(
          EntryId.MIN,
          EntryId.MAX,
          PendingFilter.ALL,
          Long.MAX_VALUE,
          (id, held) -> {
            String owner = held.owner() == null ? "" : held.owner().name().toString();
            rows.pending(id, owner, held.count(), held.deliveredAtMs(), held.dueAtMs());
            return true;
          });
    }
    return rows.outcome();
  }
}
