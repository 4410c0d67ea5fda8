package io.sluice.broker.stream;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a stream is compacted. A round takes in the keys of all that has not been judged, in
 * one {@link CompactionPass} or, if they do not fit in its table, in several.
 *
 * <p>A round reads the whole stream, so it waits until changes or time have paid for that. With no
 * change there is none. Nothing here is stored: after a restart, all is judged again.
 */
public final class Compaction {
  /** This object and its parts, between passes. */
  static final int OVERHEAD_BYTES = 400;

  private static final int BYTES_PER_WEIGHT = 1024;
  private static final int WEIGHT_PER_CHANGE = 2;
  private static final int MS_PER_WEIGHT = 10;

  /** The stream as a round found it, to tell how much has changed since. */
  private record Mark(EntryId lastId, long entriesAdded, long atMs) {}

  private final Stream stream;
  private final EntryLog log;
  private final Leftovers leftovers = new Leftovers();

  /** Up to here nothing is superseded from before the mark, but for the leftovers. */
  private EntryId judgedThrough = EntryId.MIN;

  private @Nullable Mark mark;
  private long bytesAfterRound;

  /** How far the round under way has taken keys in, or null between rounds. */
  private @Nullable EntryId indexedThrough;

  private EntryId sweptThrough = EntryId.MIN;
  private @Nullable CompactionPass pass;

  Compaction(Stream stream) {
    this.stream = stream;
    this.log = stream.log();
  }

  /** Tells whether a pass has begun and not ended. It holds memory meanwhile. */
  boolean isInPass() {
    return pass != null;
  }

  /** Tells whether a pass should begin. This opens no block. */
  public boolean isDue(long nowMs) {
    if (pass != null || indexedThrough != null) {
      return pass == null;
    }
    if (mark == null) {
      return log.live() > 0;
    }
    EntryId reached = EntryId.min(stream.reachedByAll(), mark.lastId());
    if (stream.lastId().equals(mark.lastId())
        && !reached.isAfter(judgedThrough)
        && !leftovers.anyReady(nowMs)) {
      return false;
    }
    // As a double, since XSETID can put the count of entries added anywhere.
    double changes =
        Math.abs((double) (stream.entriesAdded() - mark.entriesAdded()))
            + Math.max(0, log.size() - bytesAfterRound) / (double) BYTES_PER_WEIGHT
            + Math.max(0, log.roughCountThrough(reached) - log.roughCountThrough(judgedThrough))
            + leftovers.acked();
    double paid =
        WEIGHT_PER_CHANGE * changes + Math.abs(nowMs - mark.atMs()) / (double) MS_PER_WEIGHT;
    return paid >= log.live() + log.size() / (double) BYTES_PER_WEIGHT;
  }

  /** Begins a pass, which {@link Retainer#step} carries on, with a table of at most this size. */
  public void beginPass(int tableBytes, long nowMs) {
    if (indexedThrough == null) {
      EntryId firstLeft = leftovers.takeReady(nowMs);
      if (!firstLeft.isAfter(judgedThrough)) {
        judgedThrough = Objects.requireNonNullElse(firstLeft.previous(), EntryId.MIN);
      }
      mark = new Mark(stream.lastId(), stream.entriesAdded(), nowMs);
      indexedThrough = judgedThrough;
      sweptThrough = stream.lastId();
    }
    pass = new CompactionPass(stream, indexedThrough, roundEnd(), tableBytes, leftovers, nowMs);
  }

  /** Carries on the pass that is under way, and returns its work. */
  long step(long nowMs) {
    CompactionPass current = Objects.requireNonNull(pass);
    long work = current.step(nowMs);
    if (current.isDone()) {
      dropPass();
      indexedThrough = current.indexedThrough();
      if (indexedThrough.isAfter(current.sweptThrough())) {
        // A group has read no further, so the rest is for a later round.
        sweptThrough = EntryId.min(sweptThrough, current.sweptThrough());
      }
      if (!roundEnd().isAfter(indexedThrough)) {
        indexedThrough = null;
        judgedThrough = sweptThrough;
        bytesAfterRound = log.size();
      }
    }
    return work;
  }

  private EntryId roundEnd() {
    return Objects.requireNonNull(mark).lastId();
  }

  void passOverUnreadable(long retryAtMs) {
    Objects.requireNonNull(pass).passOverUnreadable(retryAtMs);
  }

  void released(EntryId from, EntryId to) {
    leftovers.released(from, to);
  }

  void beforeRemoval(EntryId from, EntryId to) {
    if (pass != null) {
      pass.beforeRemoval(from, to);
    }
  }

  /** New entries may now take IDs that have been looked at, so a round under way is given up. */
  void beforeIdsMoveBack(EntryId newLastId) {
    dropPass();
    indexedThrough = null;
    judgedThrough = EntryId.min(judgedThrough, newLastId);
    // The last ID may come back to the mark's, and so no longer tells whether anything is new.
    leftovers.leaveUntil(EntryId.MAX, Long.MIN_VALUE);
  }

  void dropPass() {
    if (pass != null) {
      pass.close();
      pass = null;
    }
  }
}
