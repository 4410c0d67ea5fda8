package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Varints;
import java.util.Arrays;

/**
 * Full nodes that have been sealed together, and may be on disk alone. Its first and last IDs are
 * those of live entries.
 *
 * <p>The stored bytes never change. What has been deleted since lies outside those IDs or in one of
 * the holes, and is deleted again whenever the nodes are read in. A deletion makes a new block
 * object, so that a checkpoint can read the old one on another thread.
 */
final class Block extends Span {

  private static final byte[] NO_HOLES = new byte[0];
  private static final int MAX_HOLE_BYTES = 4 * Varints.MAX_BYTES;

  final BlockBody body;
  final int nodeCount;

  /** Pairs of IDs. Newer versions of the block add to the array, beyond this one's length. */
  private final byte[] holes;

  private final int holeBytes;

  private Block(BlockBody body, EntryId first, int nodeCount, byte[] holes, int holeBytes) {
    super(first.ms(), first.seq());
    this.body = body;
    this.nodeCount = nodeCount;
    this.holes = holes;
    this.holeBytes = holeBytes;
    body.block = this;
  }

  /** Describes a body that holds exactly these nodes. */
  static Block of(BlockBody body, NodeList nodes) {
    return describe(body, nodes, NO_HOLES, 0);
  }

  private static Block describe(BlockBody body, NodeList nodes, byte[] holes, int holeBytes) {
    Block block = new Block(body, nodes.firstId(), nodes.count(), holes, holeBytes);
    block.setLastId(nodes.topId());
    block.live = Math.toIntExact(nodes.live());
    block.setSize(Math.toIntExact(nodes.size()));
    return block;
  }

  /** Returns the nodes. If they are not in memory, the store reads them or puts the caller off. */
  NodeList nodes() {
    NodeList nodes = body.nodes;
    if (nodes == null) {
      nodes = BlockImage.read(body.image(), new MemoryMeter(body.cacheMemory()));
      body.nodes = nodes;
      EntryId before = firstId().previous();
      EntryId after = lastId().next();
      if (before != null) {
        nodes.remove(EntryId.MIN, before);
      }
      if (after != null) {
        nodes.remove(after, EntryId.MAX);
      }
      for (ByteReader in = new ByteReader(holes, 0, holeBytes); in.hasRemaining(); ) {
        nodes.remove(EntryId.readFrom(in), EntryId.readFrom(in));
      }
    } else {
      body.touch();
    }
    return nodes;
  }

  /** Returns the block without these entries, of which it must keep its first or its last. */
  Block without(EntryId from, EntryId to) {
    NodeList nodes = nodes();
    if (nodes.remove(from, to) == 0) {
      return this;
    }
    if (!from.isAfter(firstId()) || !lastId().isAfter(to)) {
      return describe(body, nodes, holes, holeBytes);
    }
    boolean fits = holeBytes + MAX_HOLE_BYTES <= holes.length;
    ByteWriter out =
        new ByteWriter(fits ? holes : Arrays.copyOf(holes, 2 * holeBytes + MAX_HOLE_BYTES));
    out.advance(holeBytes);
    from.writeTo(out);
    to.writeTo(out);
    return describe(body, nodes, out.array(), out.length());
  }

  int holeBytes() {
    return holeBytes;
  }

  /** Tells whether the ID lies within the block, but is not its first. */
  boolean mustOpenToSeek(EntryId id) {
    return id.isAfter(firstId()) && !endsBefore(id);
  }

  @Override
  long countAfter(EntryId id) {
    return nodes().countAfter(id);
  }

  @Override
  int memoryBytes() {
    return EntryLog.BLOCK_OVERHEAD_BYTES + holes.length;
  }

  Block copyFor(EntryLog owner) {
    byte[] ownHoles = holeBytes == 0 ? NO_HOLES : Arrays.copyOf(holes, holeBytes);
    Block copy = new Block(body.copyFor(owner), firstId(), nodeCount, ownHoles, holeBytes);
    copy.setLastId(lastId());
    copy.live = live;
    copy.setSize(size);
    return copy;
  }

  void writeTo(ByteWriter out) {
    firstId().writeTo(out);
    out.writeVarint(nodeCount);
    out.writeSized(holes, 0, holeBytes);
    body.writePlace(out);
    lastId().writeTo(out);
    out.writeVarint(live);
    out.writeVarint(size);
  }

  static Block readFrom(ByteReader in, EntryLog owner) {
    EntryId first = EntryId.readFrom(in);
    int nodeCount = in.readInt(Integer.MAX_VALUE);
    byte[] holes = in.readSized();
    BlockBody body = owner.store().readPlace(in, owner);
    Block block =
        new Block(body, first, nodeCount, holes.length == 0 ? NO_HOLES : holes, holes.length);
    block.setLastId(EntryId.readFrom(in));
    block.live = in.readInt(Integer.MAX_VALUE);
    block.setSize(in.readInt(Integer.MAX_VALUE));
    return block;
  }

  private void setSize(int newSize) {
    size = newSize;
    body.setNeededBytes(newSize);
  }
}
