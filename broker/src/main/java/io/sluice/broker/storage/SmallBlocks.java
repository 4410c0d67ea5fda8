package io.sluice.broker.storage;

import io.sluice.broker.stream.EntryLog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Picks small blocks to join. When thousands of streams grow at once, none can wait for a full
 * block, and the descriptions of their small ones would fill memory. Confined to the loop.
 */
final class SmallBlocks {
  private static final int LEAST_JOINED = 4;

  /** The more there are, the fewer times each byte is written, but the longer a restart takes. */
  private static final int MOST_LEFT_ALONE = 200_000;

  private static final int STREAMS_AT_ONCE = 1000;

  private final StorageLimits limits;
  private final Map<EntryLog, Integer> counts = new HashMap<>();

  /** The streams that may have some to join, in the order of their turns. */
  private final Set<EntryLog> candidates = new LinkedHashSet<>();

  private long total;

  SmallBlocks(StorageLimits limits) {
    this.limits = limits;
  }

  /** Counts a body that has been made, or with -1 one that has been released. */
  void tally(CachedBody body, int sign) {
    if (body.imageBytes() <= limits.blockBytes() / LEAST_JOINED) {
      total += sign;
      Integer count =
          counts.merge(
              body.owner(), sign, (old, change) -> old + change == 0 ? null : old + change);
      if (count == null || count < LEAST_JOINED) {
        candidates.remove(body.owner());
      } else if (sign > 0) {
        candidates.add(body.owner());
      }
    }
  }

  /** Returns nothing while they take less than a quarter of the memory. */
  List<List<CachedBody>> nextBatch(long memoryBytes) {
    List<List<CachedBody>> runs = new ArrayList<>();
    if (total > Math.min(MOST_LEFT_ALONE, memoryBytes / 4 / EntryLog.BLOCK_OVERHEAD_BYTES)) {
      long bytes = 0;
      for (int i = 0;
          i < STREAMS_AT_ONCE && bytes < limits.batchBytes() && !candidates.isEmpty();
          i++) {
        EntryLog log = candidates.iterator().next();
        candidates.remove(log);
        List<CachedBody> run =
            Blocks.own(
                log.findRunToJoin(LEAST_JOINED, body -> !((CachedBody) body).reportedUnreadable));
        if (!run.isEmpty()) {
          runs.add(run);
          bytes += run.stream().mapToLong(CachedBody::imageBytes).sum();
        }
      }
      runs.forEach(run -> candidates.add(run.get(0).owner()));
    }
    return runs;
  }
}
