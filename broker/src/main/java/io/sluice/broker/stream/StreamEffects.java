package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.Name;
import org.jspecify.annotations.Nullable;

/**
 * Hears of every change to a stream, just before it is made.
 *
 * <p>Each method names the one that makes the change. Calling those methods again with the same
 * arguments, in the same order, rebuilds the same state with no clock and no decisions.
 */
public interface StreamEffects {
  /** From {@link Stream#append}. The listener must leave the reader where it is. */
  void appended(Stream stream, EntryId first, int count, ByteReader packed);

  /** From {@link Stream#remove}. */
  void removed(Stream stream, EntryId from, EntryId to);

  /** From {@link Stream#setCounters}. */
  void countersSet(Stream stream, EntryId lastId, long entriesAdded, EntryId maxDeletedId);

  /** From {@link Stream#setRetention}. */
  void retentionSet(Stream stream, Retention retention);

  /** From {@link IdempotentIds#remember}. */
  void tokenUsed(Stream stream, IdempotentIds.Use use);

  /** From {@link IdempotentIds#forgetOld}. */
  void tokensForgotten(Stream stream, long nowMs);

  /** From {@link IdempotentIds#countDuplicate}. */
  void duplicateCounted(Stream stream);

  /** From {@link IdempotentIds#setWindow}. */
  void windowSet(Stream stream, IdempotentIds.Window window);

  /** From {@link Stream#createGroup}. */
  void groupCreated(Stream stream, Name name, EntryId position, long entriesRead);

  /** From {@link Stream#destroyGroup}. */
  void groupDestroyed(Group group);

  /** From {@link Group#moveTo}. */
  void groupMoved(Group group, EntryId position, long entriesRead);

  /** From {@link Group#putConsumer}. */
  void consumerPut(Group group, Name name, long seenAtMs, long activeAtMs, boolean subscribed);

  /** From {@link Group#deleteConsumer}. */
  void consumerDeleted(Group group, GroupConsumer consumer);

  /** From {@link Group#hold}. */
  void held(Group group, PendingRun run);

  /** From {@link Stream#releaseEverywhere}. */
  void releasedEverywhere(Stream stream, EntryId id);

  /** From {@link Group#release}. */
  void released(Group group, EntryId first, int count);

  /** From {@link Group#hold(Tile, Delivery)}. */
  void held(Group group, Tile ids, Delivery state);

  /** From {@link Group#release(Tile)}. */
  void released(Group group, Tile ids);

  /** From {@link Group#setPolicy}. */
  void policySet(Group group, @Nullable Policy policy);

  /** From {@link Group#setPaused}. */
  void pauseSet(Group group, boolean paused);

  /** From {@link Group#takeReturned}. */
  void entryReturned(Group group, EntryId id, byte[] packed);

  /** From {@link Stream#setMoved}. */
  void movedSet(Stream stream, Timetable.Mark mark);

  /** From {@link Stream#setOrigin}. */
  void originSet(Stream stream, Name origin);
}
