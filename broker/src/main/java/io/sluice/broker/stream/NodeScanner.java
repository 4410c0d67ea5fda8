package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;

/** Walks the entries of a {@link Node} from first to last, deleted ones included. */
final class NodeScanner {
  private final ByteReader in = new ByteReader();
  private Node node;
  private int sharedNamesOffset;
  private int sharedNamesSize;
  private int flagsOffset;
  private int flags;
  private int namesOffset;
  private int namesSize;
  private int valuesSize;
  long ms;
  long seq;

  NodeScanner(Node node) {
    this.node = node;
    restart(node);
  }

  /** Goes to just before the node's first entry. */
  void restart(Node newNode) {
    node = newNode;
    in.wrap(node.bytes, node.offset, node.size);
    sharedNamesSize = in.skipSized();
    sharedNamesOffset = in.position() - sharedNamesSize;
    ms = node.firstMs;
    seq = node.firstSeq - 1;
  }

  boolean next() {
    if (!in.hasRemaining()) {
      return false;
    }
    flagsOffset = in.position();
    flags = in.readByte();
    if ((flags & Node.OWN_ID) == 0) {
      seq++;
    } else {
      ms += in.readVarint();
      seq = in.readVarint();
    }
    if ((flags & Node.OWN_NAMES) == 0) {
      namesOffset = sharedNamesOffset;
      namesSize = sharedNamesSize;
    } else {
      namesSize = in.skipSized();
      namesOffset = in.position() - namesSize;
    }
    valuesSize = in.skipSized();
    return true;
  }

  boolean nextLive() {
    while (next()) {
      if (isLive()) {
        return true;
      }
    }
    return false;
  }

  boolean isLive() {
    return (flags & Node.DELETED) == 0;
  }

  int compareTo(EntryId id) {
    return EntryId.compare(ms, seq, id.ms(), id.seq());
  }

  EntryId id() {
    return new EntryId(ms, seq);
  }

  /** Returns the size of the node up to the end of the current entry. */
  int sizeSoFar() {
    return in.position() - node.offset;
  }

  /** Points the window at the current entry, and returns it. */
  Entry show(Entry window) {
    window.show(ms, seq);
    window.showFields(node.bytes, namesOffset, namesSize, in.position() - valuesSize, valuesSize);
    return window;
  }

  /** Points at the current entry something that has the node's bytes, and returns it. */
  PackedEntry show(PackedEntry packed) {
    packed.namesOffset = namesOffset;
    packed.namesSize = namesSize;
    packed.namesMatch = null;
    packed.valuesOffset = in.position() - valuesSize;
    packed.valuesSize = valuesSize;
    return packed;
  }

  /** Notes where the scanner stands, in the three slots from {@code index}. */
  void saveTo(long[] places, int index) {
    places[index] = in.position();
    places[index + 1] = ms;
    places[index + 2] = seq;
  }

  void restoreFrom(long[] places, int index) {
    int position = (int) places[index];
    in.wrap(node.bytes, position, node.offset + node.size - position);
    ms = places[index + 1];
    seq = places[index + 2];
  }

  void markDeleted() {
    flags |= Node.DELETED;
    node.bytes[flagsOffset] = (byte) flags;
    node.live--;
  }
}
