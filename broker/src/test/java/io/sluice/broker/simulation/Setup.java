package io.sluice.broker.simulation;

import io.sluice.broker.storage.Fsync;
import io.sluice.broker.storage.StorageLimits;
import io.sluice.broker.stream.NodeLimits;
import java.util.Random;

/** One seed's sizes. They are tiny, so that a few hundred operations reach every path. */
record Setup(
    StorageLimits storage, NodeLimits nodes, long memoryBytes, long diskBytes, Fsync fsync) {
  private static final int KIB = 1024;

  static Setup draw(Random random, Fsync fsync) {
    int blockBytes = 256 << random.nextInt(7);
    long cacheBytes = random.nextInt(3) * 8L * KIB;
    return new Setup(
        new StorageLimits(
            blockBytes,
            (8 * KIB) << random.nextInt(4),
            (2L * KIB) << random.nextInt(6),
            random.nextInt(3) * 2L * KIB,
            cacheBytes,
            2 * cacheBytes,
            16L * blockBytes,
            256 * KIB,
            64 * KIB),
        new NodeLimits(1 + random.nextInt(8), 200 << random.nextInt(5)),
        random.nextInt(3) == 0 ? (48 * KIB) << random.nextInt(2) : 1 << 30,
        random.nextInt(4) == 0 ? (550L + random.nextInt(250)) * KIB : 3L * KIB * KIB,
        fsync);
  }
}
