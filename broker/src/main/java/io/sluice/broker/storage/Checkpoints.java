package io.sluice.broker.storage;

import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.StorageFigures;
import io.sluice.broker.stream.EntryLog;
import io.sluice.broker.stream.Stream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes checkpoints, one at a time. Confined to the loop.
 *
 * <ol>
 *   <li>Streams seal what full nodes they have, so that the checkpoint need not carry them.
 *   <li>Between two frames the journal begins a new file, and the open segments are closed.
 *   <li>The state as of that moment is captured, and written to a draft.
 *   <li>Once the journal, the segments and the draft are durable, the draft becomes the checkpoint.
 *   <li>The journal before it, and the segments that were empty at that moment, are deleted.
 * </ol>
 */
final class Checkpoints {
  private enum Stage {
    NONE,
    SEALING,
    READY,
    CAPTURING,
    PUBLISHING,
    ABANDONING
  }

  /** One checkpoint, from the moment that it is of. */
  private static final class Run {
    final long firstSequence;
    final Capture capture;
    final CheckpointFile file;
    final List<Segment> unneeded;
    boolean captured;
    boolean segmentsDurable;
    boolean journalRolled;

    Run(long firstSequence, Capture capture, CheckpointFile file, List<Segment> unneeded) {
      this.firstSequence = firstSequence;
      this.capture = capture;
      this.file = file;
      this.unneeded = unneeded;
    }
  }

  private final Engine engine;
  private final Disk disk;
  private final Blocks blocks;
  private final FileJournal journal;
  private final JournalFiles journalFiles;
  private final CheckpointSchedule schedule;
  private final StorageLimits limits;
  private final Worker.Control control;
  private final Worker worker;
  private final Host host;
  private final Backups backups;
  private Runnable onProgress = () -> {};
  private Stage stage = Stage.NONE;
  private CheckpointSchedule.Reason reason = CheckpointSchedule.Reason.GROWTH;
  private @Nullable Run run;

  /** The run's capture, for as long as it has streams left to freeze. */
  private @Nullable Capture capture;

  private boolean rolling;
  private int started;
  private long published;
  private long longestPauseNanos;

  Checkpoints(Engine engine, StorageParts parts, CheckpointSchedule schedule, Backups backups) {
    this.engine = engine;
    this.backups = backups;
    this.disk = parts.disk();
    this.blocks = parts.blocks();
    this.journal = parts.journal();
    this.journalFiles = parts.journalFiles();
    this.limits = parts.limits();
    this.control = parts.control();
    this.host = parts.host();
    this.schedule = schedule;
    this.worker = new Worker(control, host.checkpointThread());
  }

  void onProgress(Runnable listener) {
    onProgress = listener;
  }

  StorageFigures.Checkpoints figures() {
    return new StorageFigures.Checkpoints(published, schedule.lastBytes(), longestPauseNanos);
  }

  /** Tells whether streams are being frozen faster than they are written. */
  boolean isBehind() {
    return capture != null && capture.bytes() > limits.writeBehindBytes() + limits.batchBytes();
  }

  void streamCreated(Stream stream) {
    if (capture != null) {
      capture.claim(stream);
    }
  }

  void beforeChange(Stream stream) {
    Capture current = capture;
    if (current != null && current.claim(stream)) {
      timed(() -> current.freeze(stream));
    }
  }

  /** Call this when the engine has just handed over a frame, before the journal gets it. */
  void frameTaken() {
    if (stage == Stage.READY) {
      timed(() -> cut(journal.nextSequence() + 1));
    } else if (stage == Stage.NONE && schedule.hasGrownEnough()) {
      begin(CheckpointSchedule.Reason.GROWTH);
    }
  }

  void tick() {
    if (stage == Stage.NONE && backups.wantCheckpoint()) {
      begin(CheckpointSchedule.Reason.BACKUP);
    } else if (stage == Stage.NONE) {
      schedule.due().ifPresent(this::begin);
    } else if (stage == Stage.READY) {
      cutIfQuiet();
    } else if (stage == Stage.CAPTURING && blocks.writer.isStuck()) {
      // A later checkpoint may need less, since more may have been deleted by then.
      abandon();
    }
  }

  private void begin(CheckpointSchedule.Reason newReason) {
    if (!rolling) {
      reason = newReason;
      stage = Stage.SEALING;
      control.loop.execute(() -> control.guard(this::startSealing));
    }
  }

  private void startSealing() {
    List<EntryLog> logs = new ArrayList<>();
    timed(() -> logs.addAll(blocks.looseLogs()));
    seal(logs.iterator());
  }

  private void seal(Iterator<EntryLog> logs) {
    timed(
        () -> {
          for (int bytes = 0; bytes < limits.batchBytes() && logs.hasNext(); ) {
            EntryLog log = logs.next();
            bytes += Long.BYTES;
            if (log.looseBytes() >= limits.smallBlockBytes()) {
              bytes += log.looseBytes();
              log.sealLooseNodes();
            }
          }
          blocks.writer.writeExcess();
          blocks.evictExcess();
        });
    if (logs.hasNext() && !blocks.writer.isStuck()) {
      blocks.writer.afterWrites(() -> seal(logs));
    } else {
      stage = Stage.READY;
      cutIfQuiet();
    }
  }

  private void cutIfQuiet() {
    if (engine.unsyncedBytes() == 0) {
      timed(() -> cut(journal.nextSequence()));
    }
  }

  private void cut(long firstSequence) {
    stage = Stage.CAPTURING;
    schedule.started();
    blocks.writer.dropReleased();
    blocks.writer.keepReleased = true;
    // An open segment that is empty now may get blocks as it closes, so this comes first.
    int number = ++started;
    blocks.writer.closeSegments(() -> segmentsAreDurable(number));
    FileHeader header =
        new FileHeader(FileHeader.Kind.CHECKPOINT, host.randomIds().getAsLong(), firstSequence);
    Run next =
        new Run(
            firstSequence,
            new Capture(number, engine.state(), limits.blockBytes()),
            new CheckpointFile(disk, header, limits.blockBytes()),
            blocks.segments.unneeded());
    run = next;
    backups.checkpointCut();
    capture = next.capture;
    rolling = true;
    journal.rollBefore(
        firstSequence,
        reason != CheckpointSchedule.Reason.QUIET,
        rolled -> {
          rolling = false;
          step(next, rolled, () -> next.journalRolled = true);
        });
    writeParts(next);
  }

  private void segmentsAreDurable(int number) {
    Run current = run;
    if (current != null && number == started) {
      step(current, true, () -> current.segmentsDurable = true);
    }
  }

  private void writeParts(Run current) {
    boolean last = current.capture.isComplete();
    List<Capture.Part> parts = current.capture.takeParts();
    capture = last ? null : capture;
    onProgress.run();
    worker.run(
        () -> current.file.write(parts),
        hadRoom ->
            step(
                current,
                hadRoom,
                () -> {
                  current.captured = last;
                  if (!last) {
                    timed(current.capture::advance);
                    writeParts(current);
                  }
                }));
  }

  /** Notes that a part of a run has ended, unless the run has been given up meanwhile. */
  private void step(Run current, boolean hadRoom, Runnable next) {
    if (run != current || stage != Stage.CAPTURING) {
      return;
    }
    if (!hadRoom) {
      abandon();
      return;
    }
    next.run();
    if (current.captured && current.segmentsDurable && current.journalRolled) {
      publish(current);
    }
  }

  private void publish(Run current) {
    stage = Stage.PUBLISHING;
    boolean keepSpare = reason == CheckpointSchedule.Reason.GROWTH;
    worker.run(
        () -> {
          long bytes = current.file.publish();
          if (bytes > 0) {
            blocks.segments.deleteFiles(current.unneeded);
            journalFiles.retireBefore(current.firstSequence, keepSpare);
          }
          return bytes;
        },
        bytes -> {
          if (bytes == 0) {
            abandon();
            return;
          }
          blocks.segments.forget(current.unneeded);
          published++;
          backups.checkpointPublished(current.firstSequence);
          schedule.published(bytes, keepSpare);
          end();
        });
  }

  private void abandon() {
    CheckpointFile file = Objects.requireNonNull(run).file;
    stage = Stage.ABANDONING;
    capture = null;
    worker.run(
        () -> {
          file.discard();
          return file;
        },
        discarded -> {
          schedule.abandoned();
          backups.checkpointAbandoned();
          end();
        });
  }

  private void end() {
    stage = Stage.NONE;
    run = null;
    blocks.writer.keepReleased = false;
    onProgress.run();
  }

  /** Counts CPU time, since the collector and other processes pause the loop at any moment. */
  private void timed(Runnable work) {
    long startNanos = host.threadCpuNanos().getAsLong();
    work.run();
    longestPauseNanos = Math.max(longestPauseNanos, host.threadCpuNanos().getAsLong() - startNanos);
  }
}
