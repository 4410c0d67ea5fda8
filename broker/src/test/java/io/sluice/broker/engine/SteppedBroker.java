package io.sluice.broker.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.storage.DataDirectory;
import io.sluice.broker.storage.FileStorage;
import io.sluice.broker.storage.Fsync;
import io.sluice.broker.storage.Host;
import io.sluice.broker.storage.StorageLimits;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.NodeLimits;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.BrokerException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Executor;

/** The real engine on real files, with one thread and a clock that moves when the test says. */
public final class SteppedBroker implements AutoCloseable {
  /** Tiny blocks and checkpoint frames, so that a few entries make many of each. */
  public static final StorageLimits LIMITS =
      new StorageLimits(256, 1 << 20, 6 << 10, 1 << 10, 0, 1 << 10, 1 << 20, 1 << 20, 0);

  public final Engine engine;
  private final ManualLoop loop = new ManualLoop();
  private final DataDirectory directory;
  private final FileStorage storage;

  public SteppedBroker(Path path, long seed) throws IOException {
    Executor later = loop::execute;
    Host host = new Host(later, later, later, later, () -> 0, () -> 0, new Random(seed)::nextLong);
    directory = DataDirectory.open(path);
    storage = new FileStorage(directory, LIMITS, Fsync.EVERYSEC, loop, host);
    engine =
        new Engine(
            loop,
            storage,
            1 << 30,
            failure -> {
              throw new AssertionError("The engine failed", failure);
            });
    engine.databases().setNodeLimits(new NodeLimits(4, 128));
    engine.recover();
    loop.runTasks();
  }

  /** Runs an operation, which becomes one journal frame. */
  public void run(Runnable operation) {
    engine.run(operation);
    advance(1);
  }

  public void advance(long millis) {
    loop.runTasks();
    for (long left = millis; left > 0; left -= 100) {
      loop.advance(Math.min(left, 100));
      loop.runTasks();
    }
  }

  /** Returns a stream of database 0, made if need be. Call this inside an operation. */
  public Stream topic(String name) {
    return engine.databases().get(0).getOrCreate(Name.of(name));
  }

  /** Appends an entry. Call this inside an operation. */
  public EntryId append(Stream stream, String value) {
    byte[] bytes = value.getBytes(UTF_8);
    EntryBatch batch = new EntryBatch();
    batch.beginEntry();
    batch.addField(new byte[] {'v'}, 0, 1, bytes, 0, bytes.length);
    batch.endEntry();
    EntryId id = Objects.requireNonNull(stream.nextId(engine.nowMs(), 1));
    stream.append(id, 1, batch.packed(), engine.databases().nodeLimits());
    return id;
  }

  /** Takes a checkpoint, by beginning a backup and dropping it. */
  public void checkpoint() {
    Backup backup =
        engine.beginBackup(
            new Backup.Receiver() {
              @Override
              public void onChunk(Backup.Chunk chunk) {}

              @Override
              public void onFailed(BrokerException failure) {
                throw failure;
              }
            });
    advance(200);
    backup.close();
    advance(1);
  }

  @Override
  public void close() throws IOException {
    engine.stopWhenDurable(() -> {});
    loop.runTasks();
    try (directory) {
      storage.close();
    }
  }
}
