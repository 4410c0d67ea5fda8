package io.sluice.broker.stream;

/**
 * When a node is full. Deleted entries still count, and one entry may be larger than {@code
 * maxBytes}. Approximate trims drop whole nodes, so these limits show in their results. A limit of
 * 0 is none.
 */
public record NodeLimits(long maxEntries, long maxBytes) {
  public static final NodeLimits DEFAULT = new NodeLimits(100, 4096);

  /** A node is searched from its start and copied as it grows, so no setting makes it larger. */
  private static final int LARGEST_BYTES = 1 << 20;

  boolean isFullWith(int entries) {
    return entries >= maxEntries && maxEntries != 0;
  }

  int bytes() {
    return maxBytes == 0 ? LARGEST_BYTES : (int) Math.min(maxBytes, LARGEST_BYTES);
  }
}
