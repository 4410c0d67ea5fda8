package io.sluice.broker.storage;

import io.sluice.broker.engine.Loop;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Picks segments that are mostly waste, to have what is left of their blocks written again. The
 * next checkpoint then deletes them. Confined to the loop.
 */
final class Compactor {
  /** A segment that is still losing blocks will probably empty by itself. */
  private static final long QUIET_MS = 10_000;

  private static final long LOOK_INTERVAL_MS = 1000;

  private final Blocks blocks;
  private final DiskSpace space;
  private final StorageLimits limits;
  private final Loop loop;
  private @Nullable Segment segment;
  private long lookedAtMs;

  Compactor(StorageParts parts, DiskSpace space) {
    this.blocks = parts.blocks();
    this.limits = parts.limits();
    this.loop = parts.control().loop;
    this.space = space;
  }

  /** Returns the next blocks to move, each as a run of its own. */
  List<List<CachedBody>> nextBatch() {
    long nowMs = loop.nowMs();
    if (segment == null
        ? Math.abs(nowMs - lookedAtMs) >= LOOK_INTERVAL_MS
        : !canBeEmptied(segment)) {
      lookedAtMs = nowMs;
      segment = choose(nowMs);
    }
    List<List<CachedBody>> batch = new ArrayList<>();
    long bytes = 0;
    for (CachedBody body : segment == null ? List.<CachedBody>of() : segment.bodies) {
      if (bytes >= limits.batchBytes()) {
        break;
      }
      if (!body.released) {
        batch.add(List.of(body));
        bytes += body.imageBytes();
      }
    }
    return batch;
  }

  private static boolean canBeEmptied(Segment segment) {
    return segment.liveBodies > 0 && !segment.open && !segment.unreadable;
  }

  private @Nullable Segment choose(long nowMs) {
    boolean low = space.isLow();
    if (low && blocks.segments.unneededBytes() > 0) {
      return null; // There may be room for only one segment's worth at a time.
    }
    long neededBytes = 0;
    long wastedBytes = 0;
    for (Segment each : blocks.segments.all()) {
      neededBytes += each.neededBytes;
      wastedBytes += each.liveBodies > 0 ? each.wastedBytes() : 0;
    }
    boolean urgent = low || wastedBytes > neededBytes + 4L * limits.segmentBytes();
    Segment best = null;
    for (Segment each : blocks.segments.all()) {
      if (each.quietNeededBytes != each.neededBytes) {
        each.quietNeededBytes = each.neededBytes;
        each.quietSinceMs = nowMs;
      }
      boolean worthIt =
          each.wastedBytes() > Math.max(limits.blockBytes(), each.fileBytes / (low ? 8 : 2));
      if (worthIt
          && (urgent || Math.abs(nowMs - each.quietSinceMs) >= QUIET_MS)
          && canBeEmptied(each)
          && (best == null
              || each.neededBytes * best.fileBytes < best.neededBytes * each.fileBytes)) {
        best = each;
      }
    }
    return best;
  }
}
