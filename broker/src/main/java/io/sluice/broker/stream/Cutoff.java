package io.sluice.broker.stream;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns a stream's limits into the highest ID that is beyond them, a block at a time. Bytes and
 * counts are taken from the newest entry back, so an old one that stays pushes no other out.
 */
final class Cutoff {
  /** Where the count ended within a block, so that asking again leaves the block on disk. */
  private record CountMark(Block block, long excess, EntryId id) {}

  private final EntryLog log;
  private final Retention retention;
  private final Function<Block, NodeList> opener;
  private @Nullable CountMark countMark;

  // Running totals of the first blocks, which are those that unacked entries have kept.
  private int summedBlocks;
  private long summedLive;
  private long summedBytes;

  Cutoff(EntryLog log, Retention retention, Function<Block, NodeList> opener) {
    this.log = log;
    this.retention = retention;
    this.opener = opener;
  }

  /**
   * Returns an ID up to which all entries are beyond a limit. It is the highest such ID as far as
   * this block goes. The index after the last block's stands for the nodes that are in none.
   */
  EntryId within(int blockIndex, long nowMs) {
    sumBlocksBefore(blockIndex);
    long excessCount = excess(log.live() - summedLive, retention.maxCount());
    long excessBytes = excess(log.size() - summedBytes, retention.maxBytes());
    EntryId byAge = byAge(nowMs);
    if (blockIndex == log.blockCount()) {
      return EntryId.max(
          byAge, EntryId.max(byCount(log.open(), excessCount), byBytes(log.open(), excessBytes)));
    }
    Block block = log.block(blockIndex);
    if (excessCount >= block.live || excessBytes >= block.size || block.endsBefore(byAge)) {
      return block.lastId();
    }
    return excessCount == 0 ? byAge : EntryId.max(byAge, byCount(block, excessCount));
  }

  /** Call this before any entry from the ID on is changed. */
  void forgetFrom(EntryId id) {
    sumBlocksBefore(Math.min(summedBlocks, log.blockIndexOfCeiling(id)));
  }

  private void sumBlocksBefore(int index) {
    while (summedBlocks < index) {
      sum(log.block(summedBlocks++), 1);
    }
    while (summedBlocks > index) {
      sum(log.block(--summedBlocks), -1);
    }
  }

  private void sum(Block block, long sign) {
    summedLive += sign * block.live;
    summedBytes += sign * block.size;
  }

  private EntryId byAge(long nowMs) {
    return retention.maxAgeMs() == 0 || nowMs <= retention.maxAgeMs()
        ? EntryId.MIN
        : new EntryId(nowMs - retention.maxAgeMs() - 1, EntryId.MAX_HALF);
  }

  private EntryId byCount(Block block, long excess) {
    if (countMark == null || countMark.block() != block || countMark.excess() != excess) {
      countMark = new CountMark(block, excess, byCount(opener.apply(block), excess));
    }
    return countMark.id();
  }

  private static EntryId byCount(NodeList nodes, long excess) {
    if (excess == 0) {
      return EntryId.MIN;
    }
    int index = 0;
    long left = excess;
    while (left > nodes.get(index).live) {
      left -= nodes.get(index++).live;
    }
    NodeScanner scanner = new NodeScanner(nodes.get(index));
    for (; left > 0; left--) {
      scanner.nextLive();
    }
    return scanner.id();
  }

  private static EntryId byBytes(NodeList nodes, long excess) {
    int whole = 0;
    for (long left = excess; whole < nodes.count() && left >= nodes.get(whole).size; ) {
      left -= nodes.get(whole++).size;
    }
    return whole == 0 ? EntryId.MIN : nodes.get(whole - 1).lastId();
  }

  private static long excess(long amount, long limit) {
    return limit == 0 ? 0 : Math.max(0, amount - limit);
  }
}
