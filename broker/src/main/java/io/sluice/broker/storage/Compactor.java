package io.sluice.broker.storage;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Empties segments that are mostly waste, by writing what is left of their blocks again. The next
 * checkpoint then deletes them. Confined to the loop.
 */
final class Compactor {
  /** A segment that is still losing blocks will probably empty by itself. */
  private static final long QUIET_MS = 10_000;

  private static final long LOOK_INTERVAL_MS = 1000;

  private final Blocks blocks;
  private final Checkpoints checkpoints;
  private final DiskSpace space;
  private final StorageLimits limits;
  private final Worker.Control control;
  private @Nullable Segment segment;
  private boolean busy;
  private long lookedAtMs;

  Compactor(
      Blocks blocks,
      Checkpoints checkpoints,
      DiskSpace space,
      StorageLimits limits,
      Worker.Control control) {
    this.blocks = blocks;
    this.checkpoints = checkpoints;
    this.space = space;
    this.limits = limits;
    this.control = control;
  }

  void tick(long nowMs) {
    if (Math.abs(nowMs - lookedAtMs) >= LOOK_INTERVAL_MS) {
      lookedAtMs = nowMs;
      if (segment == null) {
        segment = choose(nowMs);
      }
    }
    proceed();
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
          && each.liveBodies > 0
          && !each.open
          && !each.unreadable
          && (best == null
              || each.neededBytes * best.fileBytes < best.neededBytes * each.fileBytes)) {
        best = each;
      }
    }
    return best;
  }

  private void proceed() {
    Segment from = segment;
    if (from == null || busy || !blocks.hasRoomToRewrite()) {
      return;
    }
    List<CachedBody> batch = new ArrayList<>();
    long bytes = 0;
    for (Iterator<CachedBody> all = from.bodies.iterator();
        all.hasNext() && bytes < limits.batchBytes(); ) {
      CachedBody body = all.next();
      if (!body.released) {
        batch.add(body);
        bytes += body.imageBytes();
      }
    }
    if (batch.isEmpty() || from.unreadable) {
      segment = choose(control.loop.nowMs());
      proceed();
    } else {
      busy = true;
      blocks.loader.loadLater(batch, loaded -> control.guard(() -> move(from, batch, loaded)));
    }
  }

  private void move(Segment from, List<CachedBody> batch, boolean loaded) {
    from.unreadable |= !loaded;
    for (CachedBody body : batch) {
      if (loaded && !body.released) {
        checkpoints.beforeChange(body.owner().stream());
        body.rewrite();
      }
    }
    blocks.writer.writeExcess();
    blocks.writer.afterWrites(
        () -> {
          busy = false;
          proceed();
        });
  }
}
