package io.sluice.broker.engine;

import io.sluice.broker.bytes.ByteWriter;
import java.util.function.LongConsumer;

/**
 * Turns everything that changed since the last sync into one journal frame and one sync.
 *
 * <p>There is no linger timer. A commit starts as soon as the loop finds no more requests at hand,
 * and what arrives while the disk is busy forms the next frame. Frames are cut between operations,
 * so each operation is atomic. Positions count frames.
 */
final class GroupCommit {
  private static final int MAX_POLLS = 4;

  /** A frame of this size gains little from growing, and should be on its way to the disk. */
  private static final int AMPLE_FRAME_BYTES = 96 << 10;

  private final Loop loop;
  private final Journal journal;
  private final EffectWriter effects;
  private final int keptBufferBytes;
  private final LongConsumer onDurable;
  private final Histogram latency = new Histogram();

  /** The frame that the journal is writing, or an empty buffer for the next. */
  private ByteWriter writing = new ByteWriter(4096);

  private long startedPosition;

  /** When the open frame got its first change, if it is {@link #opened}. */
  private long openedAtNanos;

  private boolean opened;
  private boolean busy;
  private boolean stopped;

  GroupCommit(
      Loop loop,
      Journal journal,
      EffectWriter effects,
      int keptBufferBytes,
      LongConsumer onDurable) {
    this.loop = loop;
    this.journal = journal;
    this.effects = effects;
    this.keptBufferBytes = keptBufferBytes;
    this.onDurable = onDurable;
  }

  /** Returns the position that covers every change so far. */
  long position() {
    return effects.frameBytes() > 0 ? startedPosition + 1 : startedPosition;
  }

  long unsyncedBytes() {
    return (long) effects.frameBytes() + writing.length();
  }

  Histogram.Reading latency() {
    return latency.read();
  }

  void commitSoon() {
    if (!opened && effects.frameBytes() > 0) {
      opened = true;
      openedAtNanos = System.nanoTime();
    }
    if (!busy && effects.frameBytes() > 0) {
      busy = true;
      loop.execute(() -> commitWhenQuiet(0, MAX_POLLS));
    }
  }

  /** Writes nothing more: the open frame may hold half an operation. */
  void stop() {
    stopped = true;
  }

  /** Requests that arrived while the others were being run can share their sync. */
  private void commitWhenQuiet(int bytesAtLastPoll, int pollsLeft) {
    int bytes = effects.frameBytes();
    if (bytes > bytesAtLastPoll && bytes < AMPLE_FRAME_BYTES && pollsLeft > 0) {
      loop.afterNextPoll(() -> commitWhenQuiet(bytes, pollsLeft - 1));
    } else {
      commit();
    }
  }

  private void commit() {
    if (!stopped) {
      writing = effects.takeFrame(writing);
      startedPosition++;
      opened = false;
      long sinceNanos = openedAtNanos;
      journal.append(writing.reader(), () -> committed(sinceNanos));
    }
  }

  private void committed(long sinceNanos) {
    latency.add(System.nanoTime() - sinceNanos);
    writing.reset(keptBufferBytes);
    busy = false;
    commitSoon();
    onDurable.accept(startedPosition);
  }
}
