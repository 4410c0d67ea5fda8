package io.sluice.broker.stream;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The nodes of one block, or those of a stream that are in no block yet. */
final class NodeList extends SpanList<Node> {
  /**
   * Whether the last node is full, or once had another after it. It then takes no more entries, as
   * it could not if it had been sealed meanwhile.
   */
  boolean tailClosed;

  NodeList(MemoryMeter memory) {
    super(memory);
  }

  void append(EntryId first, int entryCount, PackedEntry entry, NodeLimits limits) {
    Node tail = count() == 0 || tailClosed ? null : last();
    tailClosed = false;
    if (tail != null) {
      tally(tail, -1);
    }
    for (int i = 0; i < entryCount; i++) {
      entry.next();
      if (tail == null || !tail.tryAppend(first.ms(), first.seq() + i, entry, limits)) {
        // A stream that filled one node will likely fill the next to the same size.
        int capacity = 0;
        if (tail != null) {
          tail.shrink();
          tally(tail, 1);
          capacity = Math.min(tail.size + tail.size / 64, limits.bytes());
        }
        tail = Node.startingWith(first.ms(), first.seq() + i, entry, capacity);
        add(tail);
        tally(tail, -1);
      }
    }
    tally(Objects.requireNonNull(tail), 1);
    tailClosed = tail.size >= limits.bytes();
  }

  @Override
  @Nullable Node without(Node node, EntryId from, EntryId to, boolean covered) {
    if (!covered) {
      markDeleted(node, from, to);
    }
    boolean gone = covered || node.live == 0;
    tailClosed |= gone && node == last();
    return gone ? null : node;
  }

  private static void markDeleted(Node node, EntryId from, EntryId to) {
    node.ownBytes();
    NodeScanner scanner = new NodeScanner(node);
    while (scanner.nextLive() && scanner.compareTo(to) <= 0) {
      if (scanner.compareTo(from) >= 0) {
        scanner.markDeleted();
      }
    }
  }

  /** Returns the lowest live ID at or after the given one. */
  @Nullable EntryId firstIdFrom(EntryId id) {
    for (int index = indexOfCeiling(id); index < count(); index++) {
      for (NodeScanner scanner = new NodeScanner(get(index)); scanner.nextLive(); ) {
        if (scanner.compareTo(id) >= 0) {
          return scanner.id();
        }
      }
    }
    return null;
  }

  /** Returns the lowest live ID, of a list that is not empty. */
  EntryId firstId() {
    return Objects.requireNonNull(firstIdFrom(EntryId.MIN));
  }

  /** Returns the highest live ID, of a list that is not empty. */
  EntryId topId() {
    Node tail = last();
    EntryId top = tail.lastId();
    if (tail.live < tail.entries) {
      for (NodeScanner scanner = new NodeScanner(tail); scanner.nextLive(); ) {
        top = scanner.id();
      }
    }
    return top;
  }

  /**
   * Cuts deleted entries above the ID off the last node. When a stream's last ID moves back past
   * them, new entries would otherwise follow higher IDs. Tells whether there were any.
   */
  boolean forgetDeletedAfter(EntryId id) {
    if (count() == 0 || !last().lastId().isAfter(id)) {
      return false;
    }
    Node tail = last();
    tally(tail, -1);
    NodeScanner scanner = new NodeScanner(tail);
    tail.entries = 0;
    while (scanner.next() && scanner.compareTo(id) <= 0) {
      tail.entries++;
      tail.setLastId(scanner.id());
      tail.size = scanner.sizeSoFar();
    }
    tally(tail, 1);
    return true;
  }
}
