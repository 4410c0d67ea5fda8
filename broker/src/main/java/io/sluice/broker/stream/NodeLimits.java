package io.sluice.broker.stream;

/**
 * When a node is full. Deleted entries still count, and one entry may be larger than {@code
 * maxBytes}. Approximate trims drop whole nodes, so these limits show in their results.
 */
public record NodeLimits(int maxEntries, int maxBytes) {
  public static final NodeLimits DEFAULT = new NodeLimits(100, 4096);
}
