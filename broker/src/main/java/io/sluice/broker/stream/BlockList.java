package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/** A stream's blocks. */
final class BlockList extends SpanList<Block> {
  /** Holes stay in memory, so a block with more than this is written again without them. */
  private static final int MAX_HOLE_BYTES = 2048;

  private final EntryLog log;

  /** How many are on disk alone. */
  int cold;

  BlockList(EntryLog log, MemoryMeter memory) {
    super(memory);
    this.log = log;
  }

  @Override
  @Nullable Block without(Block block, EntryId from, EntryId to, boolean covered) {
    if (covered) {
      block.body.release();
      return null;
    }
    Block rest = block.without(from, to);
    boolean ragged = rest.holeBytes() > MAX_HOLE_BYTES && log.store().hasRoomToRewrite();
    return ragged ? rewritten(rest) : rest;
  }

  void rewrite(Block block) {
    replace(indexOfCeiling(block.firstId()), rewritten(block));
  }

  private Block rewritten(Block block) {
    Block fresh = seal(block.nodes());
    block.body.release();
    return fresh;
  }

  /** Returns a block with a copy of the nodes. */
  Block seal(NodeList nodes) {
    int bytes = BlockImage.headerBytes(log.stream());
    for (int i = 0; i < nodes.count(); i++) {
      bytes += BlockImage.bytesFor(nodes.get(i));
    }
    ByteWriter image = log.store().newImage(bytes);
    BlockImage.write(log.stream(), nodes, image);
    return Block.of(log.store().add(log, image), nodes);
  }
}
