package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.testing.MemoryBlocks;

/** Rebuilds a stream from its effects alone, as recovery does. */
final class Replica implements StreamEffects {
  /**
   * Its nodes and blocks are cut differently from the original's, which no effect may depend on.
   */
  final CoreStream copy =
      new CoreStream(new NodeLimits(7, 300), Effects.IGNORED, new MemoryBlocks(900));

  @Override
  public void appended(Stream stream, EntryId first, int count, ByteReader packed) {
    ByteReader own = packed.duplicate();
    copy.stream().append(first, count, own, copy.limits);
  }

  @Override
  public void removed(Stream stream, EntryId from, EntryId to) {
    copy.stream().remove(from, to);
  }

  @Override
  public void countersSet(Stream stream, EntryId lastId, long entriesAdded, EntryId maxDeletedId) {
    copy.stream().setCounters(lastId, entriesAdded, maxDeletedId);
  }

  @Override
  public void retentionSet(Stream stream, Retention retention) {
    copy.stream().setRetention(retention);
  }

  @Override
  public void tokenUsed(Stream stream, IdempotentIds.Use use) {
    copy.stream().idempotentIds().remember(use);
  }

  @Override
  public void tokensForgotten(Stream stream, long nowMs) {
    copy.stream().idempotentIds().forgetOld(nowMs);
  }

  @Override
  public void releasedEverywhere(Stream stream, EntryId id) {
    copy.stream().releaseEverywhere(id);
  }

  @Override
  public void duplicateCounted(Stream stream) {
    copy.stream().idempotentIds().countDuplicate();
  }

  @Override
  public void windowSet(Stream stream, IdempotentIds.Window window) {
    copy.stream().idempotentIds().setWindow(window);
  }

  @Override
  public void groupCreated(Stream stream, Name name, EntryId position, long entriesRead) {
    copy.stream().createGroup(name, position, entriesRead);
  }

  @Override
  public void groupDestroyed(Group group) {
    copy.stream().destroyGroup(group.name());
  }

  @Override
  public void groupMoved(Group group, EntryId position, long entriesRead) {
    twinOf(group).moveTo(position, entriesRead);
  }

  @Override
  public void consumerPut(
      Group group, Name name, long seenAtMs, long activeAtMs, boolean subscribed) {
    twinOf(group).putConsumer(name, seenAtMs, activeAtMs, subscribed);
  }

  @Override
  public void consumerDeleted(Group group, GroupConsumer consumer) {
    twinOf(group).deleteConsumer(consumer.name());
  }

  @Override
  public void held(Group group, PendingRun run) {
    twinOf(group).hold(run.with(twinOf(group, run.delivery())));
  }

  @Override
  public void released(Group group, EntryId first, int count) {
    twinOf(group).release(first, count);
  }

  private Group twinOf(Group group) {
    return copy.stream().group(group.name());
  }

  @Override
  public void held(Group group, Tile ids, Delivery state) {
    twinOf(group).hold(ids, twinOf(group, state));
  }

  @Override
  public void released(Group group, Tile ids) {
    twinOf(group).release(ids);
  }

  @Override
  public void policySet(Group group, Policy policy) {
    twinOf(group).setPolicy(policy);
  }

  @Override
  public void pauseSet(Group group, boolean paused) {
    twinOf(group).setPaused(paused);
  }

  @Override
  public void entryReturned(Group group, EntryId id, byte[] packed) {
    twinOf(group).takeReturned(id, packed);
  }

  @Override
  public void movedSet(Stream stream, Timetable.Mark mark) {
    copy.stream().setMoved(mark);
  }

  @Override
  public void originSet(Stream stream, Name origin) {
    copy.stream().setOrigin(origin);
  }

  private Delivery twinOf(Group group, Delivery state) {
    ByteWriter record = new ByteWriter(0);
    state.writeTo(record);
    return Delivery.readFrom(record.reader(), twinOf(group));
  }
}
