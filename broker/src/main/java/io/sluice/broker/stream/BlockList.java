package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteWriter;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A stream's blocks. */
final class BlockList extends SpanList<Block> {
  /** Holes stay in memory, so a block with more than this is written again without them. */
  private static final int MAX_HOLE_BYTES = 2048;

  private final EntryLog log;

  /** No run that begins before this will ever be worth joining. */
  private EntryId joinedBefore = EntryId.MIN;

  /** How many are on disk alone. */
  int cold;

  long nodeCount;

  BlockList(EntryLog log, MemoryMeter memory) {
    super(memory);
    this.log = log;
  }

  @Override
  void tally(Block block, int sign) {
    super.tally(block, sign);
    nodeCount += (long) sign * block.nodeCount;
  }

  @Override
  @Nullable Block without(Block block, EntryId from, EntryId to, boolean covered) {
    if (covered) {
      block.body.release();
      return null;
    }
    Block rest = block.without(from, to);
    boolean ragged = rest.holeBytes() > MAX_HOLE_BYTES && log.store().hasRoomToRewrite();
    return ragged ? rewritten(List.of(rest), rest.nodes()) : rest;
  }

  /** Replaces neighbouring blocks with one that holds only what is left of them. */
  void rewrite(List<Block> run) {
    NodeList nodes = new NodeList(new MemoryMeter());
    run.forEach(block -> block.nodes().toList().forEach(nodes::add));
    rewrite(run, nodes);
  }

  void rewrite(List<Block> run, NodeList nodes) {
    replace(indexOfCeiling(run.get(0).firstId()), run.size(), rewritten(run, nodes));
  }

  private Block rewritten(List<Block> run, NodeList nodes) {
    Block fresh = seal(nodes);
    run.forEach(block -> block.body.release());
    return fresh;
  }

  /**
   * Returns the first neighbours that are worth joining into one block, if any. The first of them
   * must not be most of it, or a block would be written again for each small one that followed it.
   */
  List<BlockBody> findRunToJoin(int leastBlocks, Predicate<BlockBody> readable) {
    boolean mayGrow = false;
    for (int start = indexOfCeiling(joinedBefore); start < count(); start++) {
      int end = start;
      long bytes = 0;
      while (end < count()
          && readable.test(get(end).body)
          && bytes + get(end).body.imageBytes() <= log.store().blockBytes()) {
        bytes += get(end++).body.imageBytes();
      }
      if (!mayGrow) {
        joinedBefore = get(start).firstId();
        mayGrow = end == count();
      }
      if (end - start >= leastBlocks && 2L * get(start).body.imageBytes() <= bytes) {
        return IntStream.range(start, end).mapToObj(index -> get(index).body).toList();
      }
    }
    return List.of();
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
