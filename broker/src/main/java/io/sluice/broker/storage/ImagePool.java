package io.sluice.broker.storage;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/**
 * Reuses the arrays of evicted blocks. An image lives long enough to be tenured, so without this a
 * backlog passing through the cache would bring on one full collection after another.
 */
final class ImagePool {
  /** Each doubling of size has two to the power of this many sizes. */
  private static final int STEP_BITS = 3;

  private final Map<Integer, ArrayDeque<byte[]>> bySize = new HashMap<>();
  private final long limitBytes;
  private long bytes;

  ImagePool(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /** Returns an array of at least this size, with anything in it. */
  byte[] take(int wanted) {
    int step = Math.max(1, Integer.highestOneBit(wanted) >> STEP_BITS);
    int size = (wanted + step - 1) / step * step;
    ArrayDeque<byte[]> free = bySize.get(size);
    if (free == null || free.isEmpty()) {
      if (bytes + size > limitBytes) {
        // It is full of sizes that are no longer asked for.
        bySize.clear();
        bytes = 0;
      }
      return new byte[size];
    }
    bytes -= size;
    return free.removeLast();
  }

  void give(byte[] array) {
    if (bytes + array.length <= limitBytes) {
      bytes += array.length;
      bySize.computeIfAbsent(array.length, size -> new ArrayDeque<>()).addLast(array);
    }
  }
}
