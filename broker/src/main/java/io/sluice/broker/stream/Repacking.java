package io.sluice.broker.stream;

import java.util.List;

/**
 * Gives back the room of deleted entries that share a node with a live one, and joins blocks that
 * have become small. The entries and the number of nodes stay the same, so replay need not do it.
 */
final class Repacking {
  private Repacking() {}

  /**
   * Writes a block again, by itself or with the one before it, if that is worth it.
   *
   * @return false if it would be, but the store has no room now
   */
  static boolean tidy(Stream stream, int blockIndex, boolean mayJoin) {
    EntryLog log = stream.log();
    Block block = log.block(blockIndex);
    NodeList packed = packed(stream, List.of(block));
    List<Block> run = List.of(block);
    if (mayJoin && blockIndex > 0 && fitTogether(log.block(blockIndex - 1), packed, log.store())) {
      run = List.of(log.block(blockIndex - 1), block);
      packed = packed(stream, run);
    } else if (packed.size() > block.size - block.size / 4L - 1) {
      return true;
    }
    if (!log.store().hasRoomToRewrite()) {
      return false;
    }
    // This removes nothing. It has a checkpoint that is under way take the stream first.
    stream.remove(EntryId.MIN, EntryId.MIN);
    log.replace(run, packed);
    return true;
  }

  private static boolean fitTogether(Block before, NodeList nodes, BlockStore store) {
    long headerBytes = (long) BlockImage.MAX_NODE_HEADER_BYTES * (before.nodeCount + nodes.count());
    return headerBytes + before.size + nodes.size() <= store.blockBytes();
  }

  private static NodeList packed(Stream stream, List<Block> run) {
    new Prefetch(0).entries(stream, run.stream().map(Block::firstId).toList()).load();
    NodeList packed = new NodeList(new MemoryMeter());
    for (Block block : run) {
      block.nodes().toList().forEach(node -> packed.add(node.withoutDeleted()));
    }
    return packed;
  }
}
