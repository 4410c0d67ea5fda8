package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.engine.Journal;
import io.sluice.broker.engine.Loop;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The journal in local files, with an fdatasync for every frame.
 *
 * <p>Handing a frame to another thread costs about as much as a fast disk's sync. So the loop syncs
 * a small frame itself while the disk has been quick, and otherwise keeps serving while a thread
 * waits for the disk.
 */
public final class FileJournal implements Journal, Closeable {
  private static final long FULL_FILE_BYTES = 64 << 20;
  private static final int SMALL_FRAME_BYTES = 112 << 10;
  private static final long QUICK_SYNC_NANOS = 500_000;

  /** An end mark is a write to the disk of its own, so not every frame gets one. */
  private static final long MARK_INTERVAL_MS = 100;

  private final Path directory;
  private final Loop loop;
  private final long fullFileBytes;
  private final ScheduledExecutorService diskThread =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "sluice-journal"));
  private @Nullable JournalWriter writer;

  /** An end mark is the last step of an append, and so fails as that would. */
  private volatile Consumer<Throwable> onMarkFailed = failure -> {};

  /** A moving average over small frames. The hand-overs order the two threads' use of it. */
  private long smallSyncNanos;

  public FileJournal(Path directory, Loop loop) {
    this(directory, loop, FULL_FILE_BYTES);
  }

  FileJournal(Path directory, Loop loop, long fullFileBytes) {
    this.directory = directory;
    this.loop = loop;
    this.fullFileBytes = fullFileBytes;
  }

  @Override
  public void recover(Consumer<ByteReader> reader) throws IOException {
    JournalRecovery.End end = JournalRecovery.replay(directory, reader);
    if (end == null) {
      end = JournalWriter.createFile(directory, JournalWriter.FIRST_SEQUENCE);
    }
    writer = new JournalWriter(directory, end, fullFileBytes);
    var unused =
        diskThread.scheduleWithFixedDelay(
            this::markEnd, MARK_INTERVAL_MS, MARK_INTERVAL_MS, TimeUnit.MILLISECONDS);
  }

  @Override
  public void append(ByteReader frame, Runnable onCommitted, Consumer<Throwable> onFailed) {
    onMarkFailed = onFailed;
    if (frame.remaining() < SMALL_FRAME_BYTES && smallSyncNanos < QUICK_SYNC_NANOS) {
      write(frame, onCommitted, onFailed).run();
    } else {
      diskThread.execute(() -> loop.execute(write(frame, onCommitted, onFailed)));
    }
  }

  /** Writes and syncs the frame, and returns the callback that the result calls for. */
  private Runnable write(ByteReader frame, Runnable onCommitted, Consumer<Throwable> onFailed) {
    long startNanos = System.nanoTime();
    try {
      Objects.requireNonNull(writer, "recover comes first").write(frame);
    } catch (IOException | RuntimeException | Error e) {
      // A failed sync may have dropped the dirty pages, so a retry could falsely succeed.
      return () -> onFailed.accept(e);
    }
    if (frame.remaining() < SMALL_FRAME_BYTES) {
      smallSyncNanos += (System.nanoTime() - startNanos - smallSyncNanos) / 16;
    }
    return onCommitted;
  }

  private void markEnd() {
    try {
      Objects.requireNonNull(writer).markEnd();
    } catch (IOException | RuntimeException | Error e) {
      loop.execute(() -> onMarkFailed.accept(e));
    }
  }

  /** Waits for a write in progress, and closes the file. The engine must have stopped appending. */
  @Override
  public void close() throws IOException {
    diskThread.shutdown();
    try {
      if (diskThread.awaitTermination(30, TimeUnit.SECONDS) && writer != null) {
        writer.close();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while closing the journal");
    }
  }
}
