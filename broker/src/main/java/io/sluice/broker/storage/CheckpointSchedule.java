package io.sluice.broker.storage;

import io.sluice.broker.engine.Loop;
import java.util.Optional;

/**
 * Decides when a checkpoint is worth its cost, which is about the size of the last one. Confined to
 * the loop.
 */
final class CheckpointSchedule {
  private static final long LEAST_INTERVAL_MS = 1000;
  private static final long QUIET_MS = 10_000;
  private static final long RECLAIM_INTERVAL_MS = 60_000;

  enum Reason {
    /** The journal has grown as long as a restart should have to replay. */
    GROWTH,
    /** A backup waits for it. */
    BACKUP,
    /** It would free disk space. */
    SPACE,
    /** Nothing is being written, so the journal's files can shrink. */
    QUIET
  }

  private final StorageParts parts;
  private final DiskSpace space;
  private final StorageLimits limits;
  private final Loop loop;
  private long lastBytes;
  private long journaledBytes;
  private long journaledBeforeStart;
  private long changedBlocksAtStart;
  private long journaledAtMs;
  private long endedAtMs;
  private boolean hasSpare;
  private boolean lastWasAbandoned;

  CheckpointSchedule(StorageParts parts, DiskSpace space, long lastBytes, long journaledBytes) {
    this.parts = parts;
    this.space = space;
    this.limits = parts.limits();
    this.loop = parts.control().loop;
    this.lastBytes = lastBytes;
    this.journaledBytes = journaledBytes;
    this.journaledAtMs = loop.nowMs();
  }

  long lastBytes() {
    return lastBytes;
  }

  /** Returns how much a restart would replay. */
  long journaledBytes() {
    return journaledBytes;
  }

  void journaled(int bytes, long nowMs) {
    journaledBytes += bytes;
    journaledAtMs = nowMs;
  }

  boolean hasGrownEnough() {
    // Reading a block takes about as long as replaying an eighth of its size.
    long readBytes =
        (parts.blocks().changedBlocks - changedBlocksAtStart) * limits.blockBytes() / 8;
    return !lastWasAbandoned
        && journaledBytes + readBytes >= Math.max(limits.checkpointBytes(), 2 * lastBytes);
  }

  Optional<Reason> due() {
    if (hasGrownEnough()) {
      return Optional.of(Reason.GROWTH);
    }
    if (msSince(endedAtMs) < LEAST_INTERVAL_MS) {
      return Optional.empty();
    }
    long journalFileBytes = Math.max(journaledBytes, parts.journal().fileBytes());
    boolean journalIsLarge =
        hasSpare || journalFileBytes > Math.max(lastBytes / 4, 4L * limits.batchBytes());
    long unneededBytes = parts.blocks().segments.unneededBytes();
    if (msSince(journaledAtMs) >= QUIET_MS && (journalIsLarge || unneededBytes > 0)) {
      return Optional.of(Reason.QUIET);
    }
    boolean worthIt =
        space.isLow()
            ? unneededBytes > 0 || journalIsLarge
            : unneededBytes > lastBytes
                && (unneededBytes >= parts.blocks().segments.fileBytes() / 16
                    || msSince(endedAtMs) >= RECLAIM_INTERVAL_MS);
    return worthIt || lastWasAbandoned ? Optional.of(Reason.SPACE) : Optional.empty();
  }

  void started() {
    journaledBeforeStart = journaledBytes;
    changedBlocksAtStart = parts.blocks().changedBlocks;
  }

  void published(long bytes, boolean keptSpare) {
    lastBytes = bytes;
    journaledBytes -= journaledBeforeStart;
    hasSpare = keptSpare;
    lastWasAbandoned = false;
    endedAtMs = loop.nowMs();
  }

  void abandoned() {
    lastWasAbandoned = true;
    endedAtMs = loop.nowMs();
  }

  /** A clock that has been set back must not hold checkpoints up. */
  private long msSince(long atMs) {
    return Math.abs(loop.nowMs() - atMs);
  }
}
