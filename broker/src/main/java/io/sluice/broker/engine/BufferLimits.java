package io.sluice.broker.engine;

/**
 * How much may be on its way to the disk and to clients. These buffers share the heap with the
 * data, so they shrink with it.
 *
 * @param congestedBytes the unsynced changes at which connections pause
 * @param unsentBytes the unsent replies, of all clients together, at which no more are made
 */
public record BufferLimits(int congestedBytes, long unsentBytes) {
  private static final int MIB = 1 << 20;

  static BufferLimits beside(long dataLimitBytes) {
    return new BufferLimits(
        (int) Math.min(Math.max(dataLimitBytes / 32, MIB), 16 * MIB),
        Math.max(dataLimitBytes / 8, 16 * MIB));
  }

  /** Returns the unsynced changes at which calls that cannot be paused are refused. */
  long overloadedBytes() {
    return 4L * congestedBytes;
  }

  /** Returns what Redis clients' unfinished requests may take together: room for the largest. */
  public long requestBytes() {
    return Math.max(unsentBytes, 96 * MIB);
  }

  /** Returns the size of the largest single reply, which leaves room for other clients'. */
  public int replyBytes() {
    return (int) Math.min(unsentBytes / 4, 1216 * MIB);
  }
}
