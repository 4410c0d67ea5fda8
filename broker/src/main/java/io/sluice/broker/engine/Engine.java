package io.sluice.broker.engine;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.delivery.Consumers;
import io.sluice.broker.keyspace.Databases;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.BrokerState;
import io.sluice.broker.topic.Budget;
import io.sluice.broker.topic.Topics;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * Owns the broker's state. Ports change and read it only inside {@link #run}, and answer only
 * through {@link #whenDurable}. After {@link #recover}, all of it is confined to the loop, so there
 * are no locks.
 */
public final class Engine {
  private final Loop loop;
  private final Storage storage;
  private final ColdReads coldReads;
  private final Consumer<Throwable> onFailed;
  private final BufferLimits limits;
  private final Outboxes outboxes;
  private final BlockedReaders blockedReaders;
  private final EffectWriter effects;
  private final BrokerState state;
  private final Watches watches = new Watches();
  private final OpenConnections openConnections = new OpenConnections();
  private final Sweeper sweeper;
  private final RetentionRounds retention;
  private final Chores chores;
  private final GroupCommit commits;
  private final ReplyGate gate = new ReplyGate();
  private long operationMs;
  private boolean running;
  private boolean stopped;

  /**
   * Makes an engine with no state yet.
   *
   * @param onFailed hears that memory and disk may no longer agree. The engine then confirms
   *     nothing more, and the process should exit so that a restart can rebuild from the disk
   */
  public Engine(Loop loop, Storage storage, long memoryLimitBytes, Consumer<Throwable> onFailed) {
    this(loop, storage, memoryLimitBytes, BufferLimits.beside(memoryLimitBytes, false), onFailed);
  }

  public Engine(
      Loop loop,
      Storage storage,
      long memoryLimitBytes,
      BufferLimits limits,
      Consumer<Throwable> onFailed) {
    this.loop = loop;
    this.storage = storage;
    this.onFailed = onFailed;
    this.limits = limits;
    this.outboxes = new Outboxes(this, limits.unsentBytes());
    this.blockedReaders = new BlockedReaders(this);
    this.sweeper = new Sweeper(this);
    this.retention = new RetentionRounds(this);
    this.chores = new Chores(this);
    this.effects =
        new EffectWriter(
            new Observers(blockedReaders, watches, sweeper, retention, chores, storage));
    this.coldReads = new ColdReads(storage, effects);
    this.state =
        new BrokerState(
            effects,
            storage.blocks(),
            memoryLimitBytes,
            bytes -> storage.hasRoomFor(bytes + effects.frameBytes()));
    this.commits =
        new GroupCommit(loop, storage, effects, 2 * limits.congestedBytes(), this::durableUpTo);
  }

  /** Rebuilds the state from the disk. */
  public void recover() throws IOException {
    storage.recover(this);
    loop.execute(
        () -> {
          storage.start();
          run(this::tidyAfterRecovery);
        });
  }

  /** Applies a journal frame during recovery. */
  public void replay(ByteReader frame) {
    EffectReplay.apply(frame, state);
    // Replay reports the same effects again, and the journal has them already.
    effects.discardFrame();
  }

  private void tidyAfterRecovery() {
    for (Keyspace keyspace : databases().all()) {
      for (Stream stream : keyspace.streams().values()) {
        Consumers.dismissSubscribers(stream);
        chores.lookAt(stream);
        if (stream.hasIdempotentIds()) {
          sweeper.hasTokens(stream);
        }
        if (stream.retainer() != null) {
          retention.add(stream);
        }
      }
    }
    sweeper.sweep();
    retention.start();
  }

  public Loop loop() {
    return loop;
  }

  /** Returns the time, which stands still during an operation so that no key expires within one. */
  public long nowMs() {
    return running ? operationMs : loop.nowMs();
  }

  public BrokerState state() {
    return state;
  }

  public ColdReads coldReads() {
    return coldReads;
  }

  public StorageFigures storageFigures() {
    return storage.figures();
  }

  /** Returns the times from each frame's first change until it was committed. */
  public Histogram.Reading commitLatency() {
    return commits.latency();
  }

  public Backup beginBackup(Backup.Receiver receiver) {
    return storage.beginBackup(receiver);
  }

  public Databases databases() {
    return state.databases();
  }

  public Topics topics(int database) {
    return state.topics(database);
  }

  public Budget budget() {
    return state.budget();
  }

  public Watches watches() {
    return watches;
  }

  public OpenConnections openConnections() {
    return openConnections;
  }

  public BufferLimits limits() {
    return limits;
  }

  public Outboxes outboxes() {
    return outboxes;
  }

  public BlockedReaders blockedReaders() {
    return blockedReaders;
  }

  /**
   * Runs one atomic operation, then does the chores that it has left, and wakes the readers that it
   * gave work to. An operation started inside another is part of it.
   *
   * <p>The operation deals with its own refusals. Anything that it throws is a bug: that costs the
   * caller its request if nothing had changed yet, and stops the engine if something had. An {@link
   * Error} always stops it.
   */
  public void run(Runnable operation) {
    if (stopped) {
      return;
    }
    if (running) {
      operation.run();
      return;
    }
    int frameBytesBefore = effects.frameBytes();
    operationMs = loop.nowMs();
    state.databases().setTime(operationMs);
    running = true;
    try {
      operation.run();
      do {
        chores.doWhatIsDue();
        blockedReaders.serve();
      } while (chores.hasNews());
      storage.afterOperation();
    } catch (RuntimeException | Error e) {
      if (e instanceof Error || effects.frameBytes() != frameBytesBefore) {
        fail(e);
      }
      throw e;
    } finally {
      running = false;
      commits.commitSoon();
      gate.release();
    }
  }

  /** Runs the reply once every change so far is on disk, and never inside an operation. */
  public void whenDurable(Runnable reply) {
    gate.hold(commits.position(), reply);
    if (!running) {
      gate.release();
    }
  }

  /** Runs no further operation, and calls back once the journal is no longer in use. */
  public void stopWhenDurable(Runnable onStopped) {
    if (stopped) {
      onStopped.run();
    } else {
      stopped = true;
      whenDurable(
          () -> {
            storage.stop();
            onStopped.run();
          });
    }
  }

  public boolean isStopped() {
    return stopped;
  }

  /** Returns the size of the changes that have not been committed. */
  public long unsyncedBytes() {
    return commits.unsyncedBytes();
  }

  /** Tells whether the disk is behind. Connections then pause until {@link #whenDurable}. */
  public boolean isCongested() {
    return commits.unsyncedBytes() > limits.congestedBytes();
  }

  /** Tells whether the disk is so far behind that calls which cannot be paused are refused. */
  public boolean isOverloaded() {
    return commits.unsyncedBytes() > limits.overloadedBytes();
  }

  private void durableUpTo(long position) {
    gate.advanceTo(position);
    gate.release();
  }

  /** Stops at once, and confirms nothing more. */
  public void fail(Throwable cause) {
    stopped = true;
    storage.stop();
    commits.stop();
    onFailed.accept(cause);
  }
}
