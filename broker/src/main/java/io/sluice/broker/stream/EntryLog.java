package io.sluice.broker.stream;

import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A stream's entries: blocks, which may be on disk, and then the newest nodes, which are always in
 * memory. A small stream has no blocks.
 */
public final class EntryLog {
  /** What stays in memory of a block: its description, its body and their places in lists. */
  public static final int BLOCK_OVERHEAD_BYTES = 168;

  private final Stream stream;
  private final BlockStore store;
  private final NodeList open;
  private @Nullable BlockList blocks;
  private int looseBytes;

  EntryLog(Stream stream, BlockStore store, MemoryMeter memory) {
    this.stream = stream;
    this.store = store;
    this.open = new NodeList(memory);
  }

  public Stream stream() {
    return stream;
  }

  BlockStore store() {
    return store;
  }

  NodeList open() {
    return open;
  }

  public int blockCount() {
    return blocks == null ? 0 : blocks.count();
  }

  boolean hasColdBlocks() {
    return blocks != null && blocks.cold > 0;
  }

  void countCold(int change) {
    blocks().cold += change;
  }

  Block block(int index) {
    return blocks().get(index);
  }

  List<Block> blockSnapshot() {
    return blocks == null ? List.of() : blocks.toList();
  }

  /** Returns the first block that ends at or after the ID, or {@link #blockCount} if none does. */
  int blockIndexOfCeiling(EntryId id) {
    return blocks == null ? 0 : blocks.indexOfCeiling(id);
  }

  /** Returns the block that has to be opened to find the first entry at or after the ID, if any. */
  @Nullable Block blockAround(EntryId id) {
    int index = blockIndexOfCeiling(id);
    return index < blockCount() && block(index).mustOpenToSeek(id) ? block(index) : null;
  }

  long live() {
    return open.live() + (blocks == null ? 0 : blocks.live());
  }

  /** Returns the packed size of the entries. */
  long size() {
    return open.size() + (blocks == null ? 0 : blocks.size());
  }

  long nodeCount() {
    return open.count() + (blocks == null ? 0 : blocks.nodeCount);
  }

  @Nullable EntryId topId() {
    if (open.count() > 0) {
      return open.topId();
    }
    return blockCount() == 0 ? null : blocks().last().lastId();
  }

  long countAfter(EntryId id) {
    return open.countAfter(id) + (blocks == null ? 0 : blocks.countAfter(id));
  }

  /** Counts the live entries up to the ID, but for those of a block that goes on beyond it. */
  long roughCountThrough(EntryId id) {
    EntryId next = id.next();
    int index = next == null ? blockCount() : blockIndexOfCeiling(next);
    if (index == blockCount()) {
      return live() - open.countAfter(id);
    }
    return index == 0 ? 0 : live() - countAfter(block(index - 1).lastId());
  }

  void append(EntryId first, int count, PackedEntry entry, NodeLimits limits) {
    open.append(first, count, entry, limits);
    reportLoose();
    while (looseBytes >= store.blockBytes()) {
      sealOneBlock();
    }
  }

  long remove(EntryId from, EntryId to) {
    Retainer retainer = stream.retainer();
    if (retainer != null) {
      retainer.beforeRemoval(from, to);
    }
    long removed = open.remove(from, to) + (blocks == null ? 0 : blocks.remove(from, to));
    reportLoose();
    return removed;
  }

  void forgetDeletedAfter(EntryId id) {
    if (open.count() > 0) {
      open.forgetDeletedAfter(id);
    } else if (blockCount() > 0 && blocks().last().nodes().forgetDeletedAfter(id)) {
      blocks().rewrite(List.of(blocks().last()));
    }
    reportLoose();
  }

  /** Adds a finished node, as thawing does. */
  void add(Node node) {
    open.add(node);
    reportLoose();
  }

  void setTailClosed(boolean closed) {
    open.tailClosed = closed;
    reportLoose();
  }

  /** Adds a block, before any node, as thawing does. */
  void add(Block block) {
    blocks().add(block);
  }

  /** Returns the size of the nodes that are full and in no block. */
  public int looseBytes() {
    return looseBytes;
  }

  /** Seals the full nodes now, though they make a small block. No cursor may be in use. */
  public void sealLooseNodes() {
    while (looseBytes > 0) {
      sealOneBlock();
    }
  }

  private void sealOneBlock() {
    NodeList taken = new NodeList(new MemoryMeter());
    int room = store.blockBytes() - BlockImage.headerBytes(stream);
    do {
      room -= BlockImage.bytesFor(open.get(0));
      taken.add(open.takeFirst());
    } while (taken.size() < looseBytes && BlockImage.bytesFor(open.get(0)) <= room);
    add(blocks().seal(taken));
    reportLoose();
  }

  /** See {@link BlockList#findRunToJoin}. */
  public List<BlockBody> findRunToJoin(int leastBlocks, Predicate<BlockBody> readable) {
    return blocks().findRunToJoin(leastBlocks, readable);
  }

  /** Replaces neighbouring blocks with one that holds only what is left of them. */
  public void rewrite(List<? extends BlockBody> bodies) {
    List<Block> run = bodies.stream().map(body -> Objects.requireNonNull(body.block)).toList();
    stream.beforeBlocksChange(run.get(0).firstId());
    blocks().rewrite(run);
  }

  /** Replaces neighbouring blocks with one of these nodes, which have the same live entries. */
  void replace(List<Block> run, NodeList nodes) {
    stream.beforeBlocksChange(run.get(0).firstId());
    blocks().rewrite(run, nodes);
  }

  void discard() {
    remove(EntryId.MIN, EntryId.MAX);
  }

  private void reportLoose() {
    boolean tailIsFull = open.count() == 0 || open.tailClosed;
    int change = Math.toIntExact(open.size() - (tailIsFull ? 0 : open.last().size)) - looseBytes;
    if (change != 0) {
      looseBytes += change;
      store.looseBytesChanged(this, change);
    }
  }

  private BlockList blocks() {
    if (blocks == null) {
      blocks = new BlockList(this, open.memory());
    }
    return blocks;
  }
}
