package io.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.disk.SimulatedDisk;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.StorageFigures;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.storage.Fsync;
import io.sluice.broker.testing.Delivered;
import io.sluice.broker.testing.RandomChanges;
import io.sluice.broker.testing.StateText;
import io.sluice.broker.topic.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Predicate;

/**
 * One seed: several lives of a broker on one disk, each ended by a fault, and a last that drains.
 */
final class Simulation {
  /** What a run has been through, so that a test can tell that the runs reach everything. */
  enum Event {
    POWER_CUT,
    KILL,
    CLEAN_STOP,
    FAILED_SYNC,
    CRASH_IN_RECOVERY,
    CRASH_IN_CHECKPOINT,
    START_ON_FULL_DISK,
    CHECKPOINT,
    COLD_READ,
    DISK_FULL,
    MEMORY_FULL,
    DAMAGE_NAMED,
    HARMLESS_FLIP
  }

  /** A safeguard that is taken away, to show that the checks notice. */
  record Sabotage(Predicate<Path> ignoredSyncs, boolean skipsReplyGate) {
    static final Sabotage NONE = new Sabotage(path -> false, false);
  }

  private static final String DATA_DIR = "data";
  private static final long PATIENCE_MS = 20_000;
  private static final long LONGEST_BACKOFF_MS = 33_000;

  private final Random random;
  private final Setup setup;
  private final Sabotage sabotage;
  private final Consumer<Event> events;
  private final FrameLog frames;
  private final Ledger ledger;
  private final RandomChanges changes;
  private SimulatedDisk disk;
  private SimulatedBroker broker;
  private long nowMs = 1_000_000;
  private boolean crowded;

  /** How many frames must survive a kill, and how many a power cut. */
  private int framesShown;

  private int framesDurable;

  Simulation(Random random, Fsync fsync, Sabotage sabotage, Consumer<Event> events) {
    this.random = random;
    this.setup = Setup.draw(random, fsync);
    this.sabotage = sabotage;
    this.events = events;
    this.frames = new FrameLog(setup);
    this.ledger = new Ledger(random);
    this.changes = new RandomChanges(random);
    this.disk = new SimulatedDisk(random, setup.diskBytes());
    disk.ignoreSyncs(sabotage.ignoredSyncs());
    disk.refuseDirect(random.nextInt(4) == 0);
  }

  void run() {
    for (int lives = 2 + random.nextInt(5); lives > 0; lives--) {
      start();
      live();
      end();
    }
    start();
    leaveTheDiskAlone();
    disk.crashAfter(Integer.MAX_VALUE);
    disk.failSyncAfter(Integer.MAX_VALUE);
    flipABitInACopy();
    drain();
    end();
  }

  /** Recovers, through crashes and a lack of room, and checks what comes back. */
  private void start() {
    for (broker = null; broker == null; ) {
      switch (random.nextInt(8)) {
        case 0, 1 -> disk.crashAfter(1 + random.nextInt(25));
        case 2 -> disk.failSyncAfter(1 + random.nextInt(4));
        case 3 -> fillTheDiskBut(random.nextInt(4) * random.nextLong(100 << 10));
        default -> {}
      }
      try {
        broker = open(disk);
      } catch (SimulatedDisk.Crash crash) {
        events.accept(Event.CRASH_IN_RECOVERY);
        crash();
      } catch (IOException e) {
        if (!disk.hasFailedSync()) {
          assertThat(crowded).as("Recovery failed with room on the disk: %s", e).isTrue();
          assertThat(e).hasMessageMatching(".*(is full|No space).*");
          events.accept(Event.START_ON_FULL_DISK);
          leaveTheDiskAlone();
        }
        crash();
      }
    }
    assertThat(disk.hasFailedSync()).as("Recovery went on after a failed sync").isFalse();
    frames.cutTo(StateText.of(broker.engine), framesShown);
    if (setup.fsync() == Fsync.EVERYSEC) {
      ledger.forgetAfter(frames.size());
    }
    framesShown = frames.size();
    framesDurable = frames.size();
  }

  private SimulatedBroker open(SimulatedDisk on) throws IOException {
    nowMs += 1 + random.nextInt(2000);
    return new SimulatedBroker(
        on.root().resolve(DATA_DIR),
        setup,
        new Scheduler(random, nowMs),
        frames,
        !sabotage.skipsReplyGate());
  }

  private void live() {
    int turns = random.nextInt(400);
    switch (random.nextInt(5)) {
      case 0, 1, 2 -> disk.crashAfter(1 + random.nextInt(1 + 3 * turns));
      case 3 -> disk.failSyncAfter(1 + random.nextInt(1 + turns));
      default -> {}
    }
    // Until the first task has run, the ports are not open.
    broker.scheduler.stepFairly();
    int stepsPerTurn = 2 << random.nextInt(4);
    for (; turns > 0 && isAlive(); turns--) {
      takeTurn();
      for (int steps = random.nextInt(stepsPerTurn); steps > 0 && isAlive(); steps--) {
        broker.scheduler.step();
      }
    }
  }

  private void takeTurn() {
    int draw = random.nextInt(300);
    if (draw == 0) {
      runFor(random.nextInt(25_000));
    } else if (draw == 1) {
      fillTheDiskBut((random.nextInt(3) * 150L) << 10);
    } else if (draw < 5) {
      leaveTheDiskAlone();
    } else if (draw < 7 && !crowded) {
      awaitReplies();
    } else if (draw < 12) {
      compareWithReplay();
    } else if (broker.unanswered < 20) {
      broker.send(draw < 150 ? this::changeAnything : ledger.nextRequest());
    }
  }

  private IntConsumer changeAnything(Engine engine) {
    changes.step(engine);
    return shown -> {};
  }

  private void fillTheDiskBut(long freeBytes) {
    crowded = true;
    disk.setForeignBytes(Math.max(0, setup.diskBytes() - disk.usedBytes() - freeBytes));
  }

  private void leaveTheDiskAlone() {
    crowded = false;
    disk.setForeignBytes(0);
  }

  private void compareWithReplay() {
    if (broker.hasNoOpenFrame()) {
      FrameLog.requireSame(
          "The live state is not the replayed one",
          StateText.of(broker.engine),
          frames.stateAfter(frames.size()));
    }
  }

  private void awaitReplies() {
    runUntil(() -> broker.unanswered == 0, PATIENCE_MS);
    assertThat(isAlive() ? broker.unanswered : 0).as("Requests that get no reply").isZero();
  }

  private void runFor(long millis) {
    runUntil(() -> false, millis);
  }

  private void runUntil(BooleanSupplier done, long mostMs) {
    long endMs = broker.scheduler.nowMs() + mostMs;
    for (int steps = 0;
        isAlive() && !done.getAsBoolean() && broker.scheduler.nowMs() < endMs;
        steps++) {
      assertThat(steps).as("Tasks that keep each other busy").isLessThan(1_000_000);
      broker.scheduler.stepFairly();
    }
  }

  private boolean isAlive() {
    return !disk.hasCrashed() && broker.failure == null;
  }

  private void end() {
    boolean stopped = false;
    if (disk.hasFailedSync()) {
      runFor(1000);
      assertThat(isAlive()).as("The broker goes on after a failed sync").isFalse();
      events.accept(Event.FAILED_SYNC);
    } else if (isAlive() && !crowded && random.nextInt(3) == 0) {
      stopped = stopInGoodOrder();
    }
    if (broker.failure != null && !disk.hasCrashed() && !disk.hasFailedSync()) {
      throw new AssertionError(
          "The broker stopped for no fault: " + broker.failure, broker.failure);
    }
    assertThat(ledger.faults).as("Broken promises").isEmpty();
    assertThat(broker.refusals).doesNotContain(ErrorCode.DATA_DAMAGED);
    countEvents();
    nowMs = broker.scheduler.nowMs();
    framesShown = Math.max(framesShown, broker.shownFrames);
    if (setup.fsync() == Fsync.ALWAYS || stopped) {
      framesDurable = framesShown;
    }
    crash();
  }

  private boolean stopInGoodOrder() {
    AtomicBoolean stopped = new AtomicBoolean();
    broker.engine.stopWhenDurable(() -> stopped.set(true));
    runUntil(stopped::get, PATIENCE_MS);
    if (!isAlive()) {
      return false;
    }
    assertThat(stopped).as("The broker stops when asked").isTrue();
    try {
      broker.close();
      events.accept(Event.CLEAN_STOP);
      return !disk.hasFailedSync();
    } catch (SimulatedDisk.Crash | IOException e) {
      assertThat(disk.hasCrashed() || disk.hasFailedSync()).as("Stopping failed: %s", e).isTrue();
      return false;
    }
  }

  private void crash() {
    boolean powerCut = random.nextInt(3) > 0;
    events.accept(powerCut ? Event.POWER_CUT : Event.KILL);
    disk = powerCut ? disk.afterPowerCut() : disk.afterKill();
    framesShown = powerCut ? framesDurable : framesShown;
  }

  private void countEvents() {
    StorageFigures figures = broker.engine.storageFigures();
    countIf(figures.checkpoints().count() > 0, Event.CHECKPOINT);
    countIf(figures.cache().reads() > figures.cache().readsInPlace(), Event.COLD_READ);
    countIf(broker.refusals.contains(ErrorCode.DISK_FULL), Event.DISK_FULL);
    countIf(broker.refusals.contains(ErrorCode.MEMORY_FULL), Event.MEMORY_FULL);
    countIf(
        disk.files().stream().anyMatch(file -> file.endsWith("checkpoint.tmp")),
        Event.CRASH_IN_CHECKPOINT);
  }

  private void countIf(boolean happened, Event event) {
    if (happened) {
      events.accept(event);
    }
  }

  /** A flipped bit is either named with its file, or changes nothing that can be read. */
  private void flipABitInACopy() {
    String expected = frames.stateAfter(frames.size());
    for (int flips = 0; flips < 3; flips++) {
      SimulatedDisk copy = disk.afterKill();
      List<Path> files =
          copy.files().stream()
              .filter(file -> sizeOf(file) > 0 && !file.endsWith("ballast"))
              .toList();
      Path file = files.get(random.nextInt(files.size()));
      long offset =
          random.nextLong(random.nextInt(8) == 0 ? Math.min(64, sizeOf(file)) : sizeOf(file));
      copy.flipBit(file, offset, random.nextInt(Byte.SIZE));
      try {
        FrameLog.requireSame(
            "A flip at %d in %s went unnoticed".formatted(offset, file),
            StateText.of(open(copy).engine),
            expected);
        events.accept(Event.HARMLESS_FLIP);
      } catch (IOException | UncheckedIOException e) {
        assertThat(e).hasMessageContaining(file + " is damaged at offset ");
        events.accept(Event.DAMAGE_NAMED);
      }
    }
  }

  private static long sizeOf(Path file) {
    try {
      return Files.size(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Every group gets all that was confirmed, and then the space comes back. */
  private void drain() {
    runFor(Delivered.ACK_DEADLINE_MS + LONGEST_BACKOFF_MS);
    broker.send(
        engine -> {
          List.of(0, 9).forEach(database -> engine.databases().get(database).clear());
          return shown -> {};
        });
    for (int round = 0; round < 200 && ledger.unprocessed() > 0; round++) {
      ledger.drainRound().forEach(broker::send);
      awaitReplies();
    }
    assertThat(ledger.unprocessed()).as("Confirmed messages that a group never got").isZero();
    compareWithReplay();

    broker.send(
        engine -> {
          engine.databases().all().forEach(Keyspace::clear);
          return shown -> {};
        });
    runFor(25_000);
    assertThat(broker.engine.storageFigures().files().segmentBytes())
        .as("Bytes in segments with no data")
        .isZero();
    assertThat(broker.engine.budget().usedBytes())
        .as("Memory for producers alone")
        .isLessThan(24_000);
    int published = ledger.publishesConfirmed();
    broker.send(ledger.publishLittle());
    awaitReplies();
    assertThat(ledger.publishesConfirmed())
        .as("Publishes go on: %s", broker.refusals)
        .isGreaterThan(published);
  }
}
