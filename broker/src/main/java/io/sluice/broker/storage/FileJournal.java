package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.engine.Journal;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The journal in local files. Confined to the loop.
 *
 * <p>Handing a frame to another thread costs about as much as a fast disk's sync. So the loop syncs
 * a small frame itself while the disk has been quick, and otherwise keeps serving while a thread
 * waits for the disk.
 */
final class FileJournal implements Journal {
  private static final Logger LOG = LoggerFactory.getLogger(FileJournal.class);
  private static final int SMALL_FRAME_BYTES = 112 << 10;
  private static final long QUICK_SYNC_NANOS = 500_000;
  private static final long SYNC_INTERVAL_MS = 1000;
  private static final long FULL_DISK_RETRY_MS = 100;

  private record Append(ByteReader frame, Runnable onCommitted) {}

  private record Roll(long firstSequence, boolean recycle, Consumer<Boolean> onDone) {}

  private final JournalWriter writer;
  private final Worker.Control control;
  private final Worker worker;
  private final LongSupplier nanoTime;
  private @Nullable Append append;
  private @Nullable Roll roll;
  private long nextSequence;
  private boolean busy;
  private boolean tidying;
  private boolean stuck;
  private long syncedAtMs;

  /** A moving average over small frames. The hand-overs order the two threads' use of it. */
  private long smallSyncNanos;

  FileJournal(JournalWriter writer, long nextSequence, Worker.Control control, Host host) {
    this.writer = writer;
    this.nextSequence = nextSequence;
    this.control = control;
    this.worker = new Worker(control, host.journalThread());
    this.nanoTime = host.nanoTime();
  }

  /** Returns the number of the first frame that has not been committed. */
  long nextSequence() {
    return nextSequence;
  }

  long fileBytes() {
    return writer.fileBytes();
  }

  @Override
  public void append(ByteReader frame, Runnable onCommitted) {
    append = new Append(frame, onCommitted);
    proceed();
  }

  /**
   * Has a frame begin a new file. The callback hears whether there was room for one, and then all
   * the frames before are durable.
   */
  void rollBefore(long firstSequence, boolean recycle, Consumer<Boolean> onDone) {
    roll = new Roll(firstSequence, recycle, onDone);
    proceed();
  }

  /** Does what is too costly for every frame: the end mark, and under everysec the sync. */
  void tidy(long nowMs) {
    if (tidying) {
      return;
    }
    tidying = true;
    boolean sync = Math.abs(nowMs - syncedAtMs) >= SYNC_INTERVAL_MS;
    syncedAtMs = sync ? nowMs : syncedAtMs;
    worker.run(
        () -> {
          if (sync) {
            writer.sync();
          }
          writer.markEnd();
          return false;
        },
        stillTidying -> tidying = stillTidying);
  }

  private void proceed() {
    if (busy) {
      return;
    }
    if (roll != null && roll.firstSequence() == nextSequence) {
      startRoll(roll);
    } else if (append != null) {
      startAppend(append);
    }
  }

  private void startRoll(Roll wanted) {
    busy = true;
    worker.run(
        () -> writer.roll(wanted.recycle()),
        rolled -> {
          busy = false;
          roll = null;
          wanted.onDone().accept(rolled);
          proceed();
        });
  }

  private void startAppend(Append wanted) {
    busy = true;
    Worker.Job<Boolean> job = () -> write(wanted.frame());
    Consumer<Boolean> sequel = written -> finishAppend(wanted, written);
    if (wanted.frame().remaining() < SMALL_FRAME_BYTES && smallSyncNanos < QUICK_SYNC_NANOS) {
      worker.runHere(job, sequel);
    } else {
      worker.run(job, sequel);
    }
  }

  private boolean write(ByteReader frame) throws IOException {
    long startNanos = nanoTime.getAsLong();
    boolean written = writer.write(frame);
    if (frame.remaining() < SMALL_FRAME_BYTES) {
      smallSyncNanos += (nanoTime.getAsLong() - startNanos - smallSyncNanos) / 16;
    }
    return written;
  }

  private void finishAppend(Append wanted, boolean written) {
    if (!written && !stuck) {
      LOG.error("The disk has no room left at all. Every reply waits until it has");
    }
    stuck = !written;
    if (stuck) {
      control.schedule(FULL_DISK_RETRY_MS, () -> startAppend(wanted));
      return;
    }
    busy = false;
    append = null;
    nextSequence++;
    proceed();
    wanted.onCommitted().run();
  }
}
