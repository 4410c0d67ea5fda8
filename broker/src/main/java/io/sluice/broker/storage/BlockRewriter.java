package io.sluice.broker.storage;

import io.sluice.broker.stream.EntryLog;
import java.util.List;
import java.util.function.Supplier;

/**
 * Writes blocks again in the background, a batch at a time, and no faster than the disk takes them.
 * Confined to the loop.
 */
final class BlockRewriter {
  private final Blocks blocks;
  private final Checkpoints checkpoints;
  private final Worker.Control control;
  private final Supplier<List<List<CachedBody>>> nextBatch;
  private boolean busy;

  /**
   * @param nextBatch gives runs of neighbouring blocks, each of which is to become one
   */
  BlockRewriter(
      StorageParts parts, Checkpoints checkpoints, Supplier<List<List<CachedBody>>> nextBatch) {
    this.blocks = parts.blocks();
    this.control = parts.control();
    this.checkpoints = checkpoints;
    this.nextBatch = nextBatch;
  }

  /** Goes on until there is no batch, or no room. */
  void proceed() {
    if (busy || !blocks.hasRoomToRewrite()) {
      return;
    }
    List<List<CachedBody>> runs = nextBatch.get();
    if (!runs.isEmpty()) {
      busy = true;
      blocks.loader.loadLater(
          runs.stream().flatMap(List::stream).toList(),
          loaded -> control.guard(() -> rewrite(runs)));
    }
  }

  private void rewrite(List<List<CachedBody>> runs) {
    for (List<CachedBody> run : runs) {
      if (run.stream().allMatch(body -> body.isResident() && !body.released)) {
        EntryLog log = run.get(0).owner();
        checkpoints.beforeChange(log.stream());
        log.rewrite(run);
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
