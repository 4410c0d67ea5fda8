package io.sluice.broker.storage;

import io.sluice.broker.engine.Backup;
import io.sluice.broker.engine.Loop;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * The backups under way. Each waits for a checkpoint that is cut after it began, and pins the
 * segments that this may name. Confined to the loop.
 */
final class Backups {
  static final int MOST_AT_ONCE = 2;

  /** A backup holds disk space, so one whose client asks for nothing for this long is ended. */
  static final long PATIENCE_MS = 60_000;

  private static final int CHUNK_BYTES = 1 << 20;

  private enum Stage {
    WANTING_CHECKPOINT,
    IN_CHECKPOINT,
    READING,
    IDLE,
    CLOSED
  }

  private final Disk disk;
  private final Segments segments;
  private final Worker.Control control;
  private final Host host;
  private final Worker reads;
  private final List<Copy> copies = new ArrayList<>();

  /** Kept, because native memory comes back only when the collector gets to it. */
  private final ArrayDeque<ByteBuffer> buffers = new ArrayDeque<>();

  Backups(Disk disk, Segments segments, Worker.Control control, Host host) {
    this.disk = disk;
    this.segments = segments;
    this.control = control;
    this.host = host;
    this.reads = new Worker(control, host.readThreads());
  }

  Backup begin(Backup.Receiver receiver) {
    if (copies.size() >= MOST_AT_ONCE) {
      throw new BrokerException(
          ErrorCode.OVERLOADED,
          "%d backups are under way, which is the most. Retry when one has ended."
              .formatted(MOST_AT_ONCE));
    }
    Copy copy =
        new Copy(receiver, buffers.isEmpty() ? DiskFile.newBuffer(CHUNK_BYTES) : buffers.remove());
    copies.add(copy);
    return copy;
  }

  boolean wantCheckpoint() {
    return !at(Stage.WANTING_CHECKPOINT).isEmpty();
  }

  /** Every block has its place by now, in a segment that takes no more. */
  void checkpointCut() {
    at(Stage.WANTING_CHECKPOINT).forEach(Copy::pinSegments);
  }

  void checkpointPublished(long firstSequence) {
    at(Stage.IN_CHECKPOINT).forEach(copy -> copy.open(firstSequence));
  }

  void checkpointAbandoned() {
    for (Copy copy : at(Stage.IN_CHECKPOINT)) {
      copy.fail(
          ErrorCode.DISK_FULL,
          "The broker's disk has no room for the checkpoint that a backup needs."
              + " Trim or delete topics, or free some space, then retry.");
    }
  }

  private List<Copy> at(Stage stage) {
    return copies.stream().filter(copy -> copy.stage == stage).toList();
  }

  private final class Copy implements Backup {
    private final Receiver receiver;
    private final ByteBuffer buffer;
    private final BackupFiles files;
    private List<Segment> pinned = List.of();
    private Loop.Timer patience = Loop.Timer.NONE;
    private Stage stage = Stage.WANTING_CHECKPOINT;

    Copy(Receiver receiver, ByteBuffer buffer) {
      this.receiver = receiver;
      this.buffer = buffer;
      this.files = new BackupFiles(disk, buffer);
    }

    void pinSegments() {
      stage = Stage.IN_CHECKPOINT;
      pinned = segments.all().stream().filter(segment -> segment.liveBodies > 0).toList();
      pinned.forEach(segment -> segment.pins++);
    }

    /** On the checkpoint thread, so that it comes before the next checkpoint replaces the file. */
    void open(long firstSequence) {
      FileHeader journal =
          new FileHeader(FileHeader.Kind.JOURNAL, host.randomIds().getAsLong(), firstSequence);
      List<Segment> named = pinned;
      read(
          new Worker(control, host.checkpointThread()),
          () -> {
            files.open(named, journal);
            return files.next();
          });
    }

    @Override
    public void readNext() {
      if (stage == Stage.IDLE) {
        patience.cancel();
        read(reads, files::next);
      }
    }

    /** A file that cannot be read fails the backup, and not the broker. */
    private void read(Worker worker, Worker.Job<Chunk> job) {
      stage = Stage.READING;
      worker.<Runnable>run(
          () -> {
            try {
              Chunk chunk = job.run();
              return () -> deliver(chunk);
            } catch (IOException e) {
              return () -> fail(ErrorCode.DATA_DAMAGED, "The broker cannot read its data: " + e);
            }
          },
          outcome -> {
            if (stage == Stage.CLOSED) {
              release();
            } else {
              stage = Stage.IDLE;
              outcome.run();
            }
          });
    }

    private void deliver(Chunk chunk) {
      if (chunk.last()) {
        close();
      } else {
        patience = control.loop.schedule(PATIENCE_MS, this::giveUp);
      }
      control.loop.execute(() -> receiver.onChunk(chunk));
    }

    private void giveUp() {
      fail(
          ErrorCode.OVERLOADED,
          "The backup was ended because its client took nothing for %d seconds."
              .formatted(PATIENCE_MS / 1000));
    }

    void fail(ErrorCode code, String explanation) {
      close();
      control.loop.execute(() -> receiver.onFailed(new BrokerException(code, explanation)));
    }

    @Override
    public void close() {
      boolean releaseNow = stage != Stage.CLOSED && stage != Stage.READING;
      stage = Stage.CLOSED;
      patience.cancel();
      if (releaseNow) {
        release();
      }
    }

    private void release() {
      pinned.forEach(segment -> segment.pins--);
      copies.remove(this);
      buffers.add(buffer);
      // Closing a checkpoint that has been replaced frees its space, which can take a while.
      reads.run(
          () -> {
            files.close();
            return files;
          },
          closed -> {});
    }
  }
}
