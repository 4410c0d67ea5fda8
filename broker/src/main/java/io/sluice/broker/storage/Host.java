package io.sluice.broker.storage;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.management.ManagementFactory;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * What storage takes from the machine besides files, so that a simulation can stand in for it. The
 * first three threads each run their tasks one at a time, in order.
 */
public record Host(
    Executor journalThread,
    Executor segmentThread,
    Executor checkpointThread,
    Executor readThreads,
    LongSupplier nanoTime,
    LongSupplier threadCpuNanos,
    LongSupplier randomIds)
    implements Closeable {
  private static final int READ_THREADS = 4;
  private static final long CLOSE_TIMEOUT_SECONDS = 30;

  public static Host real() {
    return new Host(
        threads(1, "sluice-journal"),
        threads(1, "sluice-segments"),
        threads(1, "sluice-checkpoints"),
        threads(READ_THREADS, "sluice-reads"),
        System::nanoTime,
        ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime,
        () -> new SecureRandom().nextLong());
  }

  private static Executor threads(int count, String name) {
    return Executors.newFixedThreadPool(count, task -> new Thread(task, name));
  }

  /** Waits for the tasks in hand. */
  @Override
  public void close() throws IOException {
    for (Executor executor : List.of(journalThread, segmentThread, checkpointThread, readThreads)) {
      if (executor instanceof ExecutorService service) {
        service.shutdown();
        try {
          if (!service.awaitTermination(CLOSE_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
            throw new IOException("The disk has not finished its work");
          }
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          throw new InterruptedIOException("Interrupted while waiting for the disk");
        }
      }
    }
  }
}
