package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.engine.Backup;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Loop;
import io.sluice.broker.engine.Storage;
import io.sluice.broker.engine.StorageFigures;
import io.sluice.broker.stream.BlockBody;
import io.sluice.broker.stream.BlockStore;
import io.sluice.broker.stream.EntryLog;
import io.sluice.broker.stream.Stream;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Storage in a data directory: the journal, segments and checkpoints. Confined to the loop. */
public final class FileStorage implements Storage, Closeable {
  private static final long TICK_MS = 100;

  /** The parts that exist once recovery is over. */
  private record Running(
      JournalWriter journalWriter,
      FileJournal journal,
      DiskSpace space,
      CheckpointSchedule schedule,
      Checkpoints checkpoints,
      List<BlockRewriter> rewriters) {}

  private final StorageLimits limits;
  private final Fsync fsync;
  private final Host host;
  private final Worker.Control control;
  private final Disk disk;
  private final Blocks blocks;
  private final Backups backups;
  private @Nullable Running running;

  /** The commit that is being kept from the engine, which is what slows publishers down. */
  private @Nullable Runnable heldCommit;

  private long tickedAtMs;

  public FileStorage(
      DataDirectory directory, StorageLimits limits, Fsync fsync, Loop loop, Host host)
      throws IOException {
    this.limits = limits;
    this.fsync = fsync;
    this.host = host;
    this.control = new Worker.Control(loop);
    this.disk = new Disk(directory, limits);
    this.blocks = new Blocks(disk, limits, control, host);
    this.backups = new Backups(disk, blocks.segments, control, host);
  }

  @Override
  public BlockStore blocks() {
    return blocks;
  }

  @Override
  public void recover(Engine engine) throws IOException {
    blocks.serve(engine);
    control.reportFailuresTo(engine::fail);
    JournalFiles files = new JournalFiles(disk, host.randomIds());
    Recovery recovery = new Recovery(engine, disk, blocks, files, this::freeMemory);
    JournalRecovery.End end = recovery.run();
    DiskSpace space =
        new DiskSpace(
            disk,
            limits,
            new Worker(control, host.checkpointThread()),
            () -> engine.databases().memory().bytes() + blocks.unwrittenBytes(),
            blocks.segments);
    blocks.keepWithin(space);
    JournalWriter writer = new JournalWriter(disk, files, end, fsync, limits.batchBytes());
    FileJournal journal = new FileJournal(writer, end.nextSequence(), control, host);
    StorageParts parts = new StorageParts(disk, blocks, journal, files, limits, control, host);
    CheckpointSchedule schedule =
        new CheckpointSchedule(parts, space, recovery.checkpointBytes, recovery.replayedBytes);
    Checkpoints checkpoints = new Checkpoints(engine, parts, schedule, backups);
    List<BlockRewriter> rewriters =
        List.of(
            new BlockRewriter(parts, checkpoints, new Compactor(parts, space)::nextBatch),
            new BlockRewriter(
                parts, checkpoints, () -> blocks.small.nextBatch(engine.budget().limitBytes())));
    running = new Running(writer, journal, space, schedule, checkpoints, rewriters);
  }

  @Override
  public void start() {
    blocks.writer.start(this::releaseCommit);
    running()
        .checkpoints
        .onProgress(() -> control.loop.execute(() -> control.guard(this::releaseCommit)));
    control.guard(this::tick);
  }

  @Override
  public void stop() {
    control.stop();
  }

  private void tick() {
    Running parts = running();
    tickedAtMs = control.loop.nowMs();
    long storedBytes = blocks.segments.fileBytes() + parts.schedule.journaledBytes();
    parts.space.measure(storedBytes, parts.schedule.lastBytes(), tickedAtMs);
    parts.journal.tidy(tickedAtMs);
    parts.checkpoints.tick();
    parts.rewriters.forEach(BlockRewriter::proceed);
    control.schedule(TICK_MS, this::tick);
  }

  @Override
  public void append(ByteReader frame, Runnable onCommitted) {
    Running parts = running();
    parts.space.journaled(frame.remaining());
    parts.schedule.journaled(frame.remaining(), tickedAtMs);
    control.guard(parts.checkpoints::frameTaken);
    parts.journal.append(
        frame,
        () -> {
          heldCommit = onCommitted;
          releaseCommit();
        });
  }

  /** On a full disk nothing is held: publishes are refused, and deletions must get through. */
  private void releaseCommit() {
    Runnable commit = heldCommit;
    boolean behind =
        (blocks.isBehind() && blocks.writer.isWriting()) || running().checkpoints.isBehind();
    if (commit != null && !behind) {
      heldCommit = null;
      commit.run();
    }
  }

  @Override
  public void streamCreated(Stream stream) {
    if (running != null) {
      running.checkpoints.streamCreated(stream);
    }
  }

  @Override
  public void beforeChange(Stream stream) {
    if (running != null) {
      running.checkpoints.beforeChange(stream);
    }
  }

  @Override
  public void afterOperation() {
    freeMemory();
    blocks.writer.writeExcess();
  }

  private void freeMemory() {
    for (EntryLog log; (log = blocks.nextToSeal()) != null; ) {
      // A checkpoint can name only the blocks that there were when it began.
      beforeChange(log.stream());
      log.sealLooseNodes();
    }
    blocks.evictExcess();
  }

  @Override
  public boolean hasRoomFor(long bytes) {
    return !blocks.writer.isStuck() && running().space.admits(bytes);
  }

  @Override
  public Runnable loadLater(Collection<BlockBody> bodies, Consumer<Boolean> onLoaded) {
    return blocks.loader.loadLater(Blocks.own(bodies), onLoaded);
  }

  @Override
  public Backup beginBackup(Backup.Receiver receiver) {
    return backups.begin(receiver);
  }

  @Override
  public StorageFigures figures() {
    Running parts = running();
    return new StorageFigures(
        blocks.loader.figures(),
        new StorageFigures.Files(
            blocks.segments.fileBytes(),
            blocks.writer.writtenBytes(),
            parts.schedule.journaledBytes(),
            parts.space.diskBytes(),
            parts.space.freeBytes(),
            blocks.writer.isStuck() || parts.space.isLow(),
            fsync == Fsync.ALWAYS),
        parts.checkpoints.figures(),
        parts.journalWriter.syncTimes());
  }

  /** Waits for the work in hand, and closes the files. The engine must have stopped. */
  @Override
  public void close() throws IOException {
    control.stop();
    host.close();
    blocks.writer.closeFiles();
    if (running != null) {
      try (JournalWriter writer = running.journalWriter) {
        if (!control.hasFailed()) {
          writer.finish();
        }
      }
    }
  }

  private Running running() {
    return Objects.requireNonNull(running, "recovery comes first");
  }
}
