package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.Varints;
import java.util.Arrays;

/**
 * A run of entries in one pointer-free array.
 *
 * <pre>
 * node   = sized(names of the first entry) entry*
 * entry  = flags [msDelta seq] [sized(names)] sized(values)
 * </pre>
 *
 * An entry that follows its predecessor directly and shares the first entry's names, as nearly all
 * do, spends one byte of flags on both. {@link NodeScanner} reads this form.
 */
final class Node extends Span {
  static final int DELETED = 1;
  static final int OWN_ID = 2;
  static final int OWN_NAMES = 4;

  /** This object, its array's header and its slot in the node list. */
  private static final int OVERHEAD_BYTES = 92;

  byte[] bytes;

  /**
   * Above 0 only in a view of a block's image, which takes no more entries and is never changed.
   */
  int offset;

  /** Entries ever added, deleted ones included. The node's first and last IDs count them too. */
  int entries;

  Node(long firstMs, long firstSeq, byte[] bytes, int size) {
    super(firstMs, firstSeq);
    this.bytes = bytes;
    this.size = size;
  }

  /** Returns a node that holds the entry, in an array of at least {@code capacity} bytes. */
  static Node startingWith(long ms, long seq, PackedEntry entry, int capacity) {
    int needed = sized(entry.namesSize) + 1 + sized(entry.valuesSize);
    Node node = new Node(ms, seq, new byte[Math.max(needed, capacity)], 0);
    node.putSized(entry.bytes, entry.namesOffset, entry.namesSize);
    node.put(0, ms, seq, entry);
    return node;
  }

  /** Adds the entry, unless the node is full. */
  boolean tryAppend(long ms, long seq, PackedEntry entry, NodeLimits limits) {
    int flags = 0;
    int needed = size + 1 + sized(entry.valuesSize);
    if (ms != lastMs || seq != lastSeq + 1) {
      flags |= OWN_ID;
      needed += Varints.size(ms - lastMs) + Varints.size(seq);
    }
    if (!startsWithNamesOf(entry)) {
      flags |= OWN_NAMES;
      needed += sized(entry.namesSize);
    }
    if (limits.isFullWith(entries) || needed > limits.bytes()) {
      return false;
    }
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.min(Math.max(needed, 2 * size), limits.bytes()));
    }
    put(flags, ms, seq, entry);
    return true;
  }

  private boolean startsWithNamesOf(PackedEntry entry) {
    if (entry.namesMatch == this) {
      return true;
    }
    ByteReader header = new ByteReader(bytes, 0, size);
    int namesSize = header.skipSized();
    boolean same =
        Arrays.equals(
            bytes,
            header.position() - namesSize,
            header.position(),
            entry.bytes,
            entry.namesOffset,
            entry.namesOffset + entry.namesSize);
    if (same) {
      entry.namesMatch = this;
    }
    return same;
  }

  private void put(int flags, long ms, long seq, PackedEntry entry) {
    bytes[size++] = (byte) flags;
    if ((flags & OWN_ID) != 0) {
      size = Varints.put(bytes, Varints.put(bytes, size, ms - lastMs), seq);
    }
    if ((flags & OWN_NAMES) != 0) {
      putSized(entry.bytes, entry.namesOffset, entry.namesSize);
    }
    putSized(entry.bytes, entry.valuesOffset, entry.valuesSize);
    lastMs = ms;
    lastSeq = seq;
    entries++;
    live++;
  }

  private void putSized(byte[] source, int offset, int count) {
    size = Varints.put(bytes, size, count);
    System.arraycopy(source, offset, bytes, size, count);
    size += count;
  }

  private static int sized(int count) {
    return Varints.size(count) + count;
  }

  /** Gives back spare room once no more entries will come, if it is worth a copy. */
  void shrink() {
    if (bytes.length - size > size / 32) {
      bytes = Arrays.copyOf(bytes, size);
    }
  }

  Node copy() {
    Node copy = new Node(firstMs, firstSeq, Arrays.copyOf(bytes, size), size);
    copy.lastMs = lastMs;
    copy.lastSeq = lastSeq;
    copy.entries = entries;
    copy.live = live;
    return copy;
  }

  /** Returns a node of its live entries alone, or itself if that would be no smaller. */
  Node withoutDeleted() {
    if (live == entries) {
      return this;
    }
    PackedEntry entry = new PackedEntry(new ByteReader(bytes, offset, size));
    NodeScanner scanner = new NodeScanner(this);
    scanner.nextLive();
    Node packed = startingWith(scanner.ms, scanner.seq, scanner.show(entry), 0);
    while (scanner.nextLive()) {
      if (!packed.tryAppend(
          scanner.ms, scanner.seq, scanner.show(entry), new NodeLimits(0, size))) {
        return this;
      }
    }
    return packed;
  }

  /** Turns a view into a node that may be changed. */
  void ownBytes() {
    if (offset > 0) {
      bytes = Arrays.copyOfRange(bytes, offset, offset + size);
      offset = 0;
    }
  }

  @Override
  long countAfter(EntryId id) {
    long after = live;
    NodeScanner scanner = new NodeScanner(this);
    while (scanner.nextLive() && scanner.compareTo(id) <= 0) {
      after--;
    }
    return after;
  }

  @Override
  int memoryBytes() {
    return OVERHEAD_BYTES + (offset > 0 ? 0 : bytes.length);
  }
}
