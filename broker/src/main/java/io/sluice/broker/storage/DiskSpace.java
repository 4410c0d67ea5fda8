package io.sluice.broker.storage;

import java.io.IOException;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether the disk has room for publishes. It keeps enough back to write everything that is
 * only in memory, and to go on with acks and trims. Confined to the loop.
 */
final class DiskSpace {
  private static final Logger LOG = LoggerFactory.getLogger(DiskSpace.class);
  private static final int BALLAST_STEPS_AT_ONCE = 32;
  private static final int MEASURES_PER_REFUSAL = 10;
  private static final long LOG_INTERVAL_MS = 10_000;

  private final Disk disk;
  private final StorageLimits limits;
  private final Worker worker;
  private final LongSupplier unwrittenBytes;
  private final Segments segments;
  private volatile long diskBytes;
  private long freeBytes;
  private long journaledBytes;
  private long takenWhenMeasured;
  private long wantedBallastBytes;
  private int measuresLeftToRefuse;
  private boolean measuring;
  private boolean reportedFull;
  private long reportedAtMs;

  /**
   * @param unwrittenBytes the most that the next checkpoint and its blocks could take
   */
  DiskSpace(
      Disk disk,
      StorageLimits limits,
      Worker worker,
      LongSupplier unwrittenBytes,
      Segments segments)
      throws IOException {
    this.disk = disk;
    this.limits = limits;
    this.worker = worker;
    this.unwrittenBytes = unwrittenBytes;
    this.segments = segments;
    this.diskBytes = disk.totalBytes();
    this.freeBytes = disk.freeBytes();
    this.takenWhenMeasured = takenBytes();
  }

  long diskBytes() {
    return diskBytes;
  }

  long freeBytes() {
    return freeBytes;
  }

  /**
   * Once a publish has been refused, all are for a while. Otherwise those behind it in a pipeline
   * could be stored without it, and the refusal would show in no log or metric.
   */
  boolean admits(long bytes) {
    if (measuresLeftToRefuse == 0 && !hasRoomFor(bytes)) {
      if (bytes > 4L * limits.batchBytes() && hasRoomFor(4L * limits.batchBytes())) {
        return false; // Only a large copy or transaction does not fit.
      }
      measuresLeftToRefuse = MEASURES_PER_REFUSAL;
    }
    return measuresLeftToRefuse == 0;
  }

  /** New data is written twice: to the journal, and to a segment. */
  private boolean hasRoomFor(long bytes) {

    long missingBallast = Math.max(0, wantedBallastBytes - disk.ballast.bytes());
    return spareBytes() - 2 * bytes - missingBallast >= limits.reserveBytes();
  }

  /** Moving blocks frees room in the end, so it may borrow half of the reserve. */
  boolean hasRoomToMove() {
    return spareBytes() >= limits.reserveBytes() / 2;
  }

  private long spareBytes() {
    return freeBytes - (takenBytes() - takenWhenMeasured) - unwrittenBytes.getAsLong();
  }

  private long takenBytes() {
    return journaledBytes + segments.grownBytes();
  }

  /** Tells whether publishes are being refused, or are about to be. */
  boolean isLow() {
    return measuresLeftToRefuse > 0 || !hasRoomFor(limits.batchBytes());
  }

  void journaled(int bytes) {
    journaledBytes += bytes;
  }

  /** Looks at the disk again, and keeps the ballast in step with the data. */
  void measure(long storedBytes, long checkpointBytes, long nowMs) {
    if (measuring) {
      return;
    }
    measuring = true;
    long takenBefore = takenBytes();
    long wanted =
        Math.min(limits.ballastBytes(), storedBytes + limits.batchBytes()) + checkpointBytes;
    worker.run(
        () -> {
          for (int step = 0; step < BALLAST_STEPS_AT_ONCE; step++) {
            boolean mayGrow = disk.freeBytes() > limits.reserveBytes();
            if (!disk.ballast.stepToward(
                mayGrow ? wanted : Math.min(wanted, disk.ballast.bytes()))) {
              break;
            }
          }
          diskBytes = disk.totalBytes(); // A volume can be enlarged.
          return disk.freeBytes();
        },
        measured -> {
          measuring = false;
          freeBytes = measured;
          takenWhenMeasured = takenBefore;
          wantedBallastBytes = wanted;
          report(nowMs);
          measuresLeftToRefuse = Math.max(0, measuresLeftToRefuse - 1);
        });
  }

  private void report(long nowMs) {
    if (isLow() != reportedFull && Math.abs(nowMs - reportedAtMs) >= LOG_INTERVAL_MS) {
      reportedFull = !reportedFull;
      reportedAtMs = nowMs;
      if (reportedFull) {
        LOG.warn(
            "The disk has {} MiB free. Publishes are refused until it has more", freeBytes >> 20);
      } else {
        LOG.info("The disk has room for publishes again");
      }
    }
  }
}
