package io.sluice.broker.storage;

/**
 * The sizes that storage works with. Those of buffers follow from the block's.
 *
 * @param blockBytes how much of a stream is read, cached and checksummed as one
 * @param segmentBytes the size at which a segment file is full
 * @param checkpointBytes how much is journaled between checkpoints, and so replayed at a restart
 * @param writeBehindBytes how much may wait in memory, in case it is trimmed before it is written
 * @param leastCacheBytes what the cache may take even when all other memory is in use
 * @param mostCacheBytes what it may take at any time
 * @param loadBytes the most that operations may have on its way from the disk, and read ahead
 * @param reserveBytes the free disk space that publishes may not use
 * @param ballastBytes the most that is held in a file against others filling the disk
 */
public record StorageLimits(
    int blockBytes,
    int segmentBytes,
    long checkpointBytes,
    long writeBehindBytes,
    long leastCacheBytes,
    long mostCacheBytes,
    long loadBytes,
    long reserveBytes,
    long ballastBytes) {
  private static final int MIB = 1 << 20;

  /** Returns the sizes for a disk, and for the memory at which publishes are refused. */
  public static StorageLimits of(long memoryBytes, long diskBytes) {
    // Some file systems do not know their size.
    long disk = diskBytes > 0 ? diskBytes : Long.MAX_VALUE;
    return new StorageLimits(
        (int) Math.min(MIB / 4, memoryBytes / 64),
        (int) Math.min(64 * MIB, disk / 32),
        Math.min(64 * MIB, disk / 32),
        Math.min(16 * MIB, Math.min(memoryBytes / 32, disk / 64)),
        memoryBytes / 8,
        Math.max(memoryBytes / 4, Math.min(memoryBytes / 2, 128 * MIB)),
        Math.min(memoryBytes / 8, 256 * MIB),
        diskBytes > 0 ? Math.min(256 * MIB, disk / 8) : Long.MIN_VALUE / 2,
        Math.min(64 * MIB, disk / 16));
  }

  /** Returns the least that a checkpoint seals into a block, and does not carry itself. */
  int smallBlockBytes() {
    return blockBytes / 16;
  }

  /** Returns how much is written, moved or sealed at one go. */
  int batchBytes() {
    return 4 * blockBytes;
  }
}
