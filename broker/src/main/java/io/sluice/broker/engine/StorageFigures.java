package io.sluice.broker.engine;

/** The state of storage at one moment. Counts run from the start of the process. */
public record StorageFigures(
    Cache cache, Files files, Checkpoints checkpoints, Histogram.Reading syncs) {
  /**
   * The block cache, and reads into it.
   *
   * @param readsInPlace the reads for which the loop stood still
   */
  public record Cache(long bytes, long reads, long readsInPlace, long failedReads) {}

  /**
   * The data directory.
   *
   * @param full whether publishes are being refused
   * @param syncsEveryFrame false under {@code --fsync everysec}
   */
  public record Files(
      long segmentBytes,
      long segmentBytesWritten,
      long journalBytes,
      long diskBytes,
      long freeBytes,
      boolean full,
      boolean syncsEveryFrame) {}

  /**
   * The checkpoints that have been published.
   *
   * @param longestPauseNanos the most CPU time that one has taken from the loop at one go
   */
  public record Checkpoints(long count, long lastBytes, long longestPauseNanos) {}
}
