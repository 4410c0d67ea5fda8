package io.sluice.embedded;

import io.sluice.broker.cli.Broker;
import io.sluice.broker.storage.Fsync;
import io.sluice.broker.storage.StorageLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The real broker, in this JVM, on free loopback ports and in a temporary directory. Any thread may
 * use it. For JUnit, {@link SluiceExtension} starts and closes one.
 *
 * <pre>{@code
 * try (var sluice = EmbeddedSluice.start();
 *     var producer = Producer.connect(sluice.url())) {
 *   producer.send("orders", order).join();
 * }
 * }</pre>
 */
public final class EmbeddedSluice implements AutoCloseable {
  private static final String HOST = "127.0.0.1";

  /** Its cache and buffers may take as much again, and the rest of the heap is the test's. */
  private static final long MEMORY_BYTES =
      Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 8);

  private final Path directory;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private volatile Broker.Ports ports = new Broker.Ports(0, 0, 0);
  private @Nullable Broker broker;
  private boolean closed;

  private EmbeddedSluice(Path directory) {
    this.directory = directory;
  }

  /** Starts an empty broker, which is ready for clients on return. */
  public static EmbeddedSluice start() {
    EmbeddedSluice sluice;
    try {
      sluice = new EmbeddedSluice(Files.createTempDirectory("sluice-"));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot make a temporary directory for the broker", e);
    }
    try {
      sluice.restart();
      return sluice;
    } catch (RuntimeException | Error e) {
      try (sluice) {
        throw e;
      }
    }
  }

  /** Returns the address for the SDKs and for {@code --server}. */
  public String url() {
    return "sluice://" + HOST + ":" + grpcPort();
  }

  /** Returns the address that all the ports are on. */
  public String host() {
    return HOST;
  }

  public int grpcPort() {
    return ports.grpc();
  }

  public int redisPort() {
    return ports.resp();
  }

  /** Returns the port of {@code /metrics}, {@code /health} and {@code /ready}. */
  public int httpPort() {
    return ports.http();
  }

  Path directory() {
    return directory;
  }

  /**
   * Stops the broker and keeps its data, to show clients an outage until {@link #restart}.
   *
   * @throws AssertionError if the broker has failed
   */
  public synchronized void stop() {
    if (broker != null) {
      broker.close();
      broker = null;
    }
    checkNotFailed();
  }

  /**
   * Stops the broker if it is running, and starts it on the same ports with the same data.
   *
   * @throws AssertionError if the broker has failed
   */
  public synchronized void restart() {
    if (closed) {
      throw new IllegalStateException("The broker has been closed, and its data deleted.");
    }
    stop();
    Broker.Settings settings =
        new Broker.Settings(
            directory, HOST, ports, MEMORY_BYTES, Fsync.ALWAYS, EmbeddedSluice::storageLimits);
    broker = Broker.start(settings, cause -> failure.compareAndSet(null, cause));
    ports = broker.ports();
  }

  private static StorageLimits storageLimits(long diskBytes) {
    StorageLimits usual = StorageLimits.of(MEMORY_BYTES, diskBytes);
    // Data that is about to be deleted needs no disk space held back for it.
    long ballastBytes = 0;
    return new StorageLimits(
        usual.blockBytes(),
        usual.segmentBytes(),
        usual.checkpointBytes(),
        usual.writeBehindBytes(),
        usual.leastCacheBytes(),
        usual.mostCacheBytes(),
        usual.loadBytes(),
        usual.reserveBytes(),
        ballastBytes);
  }

  void checkNotFailed() {
    Throwable cause = failure.get();
    if (cause != null) {
      throw new AssertionError(
          "The embedded broker failed, and has confirmed nothing since", cause);
    }
  }

  /**
   * Stops the broker and deletes its data.
   *
   * @throws AssertionError if the broker has failed
   */
  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      try {
        stop();
      } finally {
        deleteDirectory();
      }
    }
  }

  private void deleteDirectory() {
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot delete the broker's data in " + directory, e);
    }
  }
}
