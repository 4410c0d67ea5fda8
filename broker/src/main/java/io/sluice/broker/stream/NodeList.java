package io.sluice.broker.stream;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A stream's nodes in ID order, none of them empty. Adding at the back and dropping at the front
 * take constant time.
 *
 * <p>Each node carries a running count of the live entries before it, which makes lag a search and
 * a subtraction. A deletion only marks the later counts as outdated, and the next question brings
 * them up to date as far as it needs.
 */
final class NodeList {
  private final MemoryMeter memory;
  private @Nullable Node[] slots = new Node[1];
  private int head;
  private int count;
  private long live;

  /** How many nodes from the front have a correct running count. */
  private int counted;

  NodeList(MemoryMeter memory) {
    this.memory = memory;
  }

  int count() {
    return count;
  }

  long live() {
    return live;
  }

  Node get(int index) {
    return Objects.requireNonNull(slots[head + index]);
  }

  /** Returns the first node that ends at or after the ID, or {@link #count} if there is none. */
  int indexOfCeiling(EntryId id) {
    int low = 0;
    int high = count;
    while (low < high) {
      int middle = (low + high) >>> 1;
      Node node = get(middle);
      if (EntryId.compare(node.lastMs, node.lastSeq, id.ms(), id.seq()) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  void append(EntryId first, int entryCount, PackedEntry entry, NodeLimits limits) {
    Node tail = count == 0 ? null : get(count - 1);
    int charged = tail == null ? 0 : tail.memoryBytes();
    long growth = 0;
    for (int i = 0; i < entryCount; i++) {
      entry.next();
      if (tail == null || !tail.tryAppend(first.ms(), first.seq() + i, entry, limits)) {
        // A stream that filled one node will likely fill the next to the same size.
        int capacity = 0;
        if (tail != null) {
          tail.shrink();
          growth += tail.memoryBytes();
          capacity = Math.min(tail.size + tail.size / 64, limits.bytes());
        }
        tail = Node.startingWith(first.ms(), first.seq() + i, entry, capacity);
        place(tail);
      }
    }
    live += entryCount;
    memory.add(growth + (tail == null ? 0 : tail.memoryBytes()) - charged);
  }

  /** Adds a finished node, as thawing does. */
  void add(Node node) {
    place(node);
    live += node.live;
    memory.add(node.memoryBytes());
  }

  private void place(Node node) {
    if (head + count == slots.length) {
      slots = Arrays.copyOfRange(slots, head, head + count + count / 2 + 1);
      head = 0;
    }
    slots[head + count++] = node;
  }

  /** Removes the live entries from one ID to another, inclusive, and returns how many went. */
  long remove(EntryId from, EntryId to) {
    long liveAtStart = live;
    int index = indexOfCeiling(from);
    while (index < count && !get(index).firstId().isAfter(to)) {
      Node node = get(index);
      int nodeLive = node.live;
      if (from.isAfter(node.firstId()) || node.lastId().isAfter(to)) {
        markDeleted(node, from, to);
      } else {
        node.live = 0;
      }
      live -= nodeLive - node.live;
      if (index == 0) {
        // Counts are read relative to the first node's, so a trim leaves the others correct.
        node.liveBefore += nodeLive - node.live;
      } else {
        counted = Math.min(counted, index);
      }
      if (node.live == 0) {
        drop(index);
      } else {
        index++;
      }
    }
    return liveAtStart - live;
  }

  private static void markDeleted(Node node, EntryId from, EntryId to) {
    NodeScanner scanner = new NodeScanner(node);
    while (scanner.nextLive() && scanner.compareTo(to) <= 0) {
      if (scanner.compareTo(from) >= 0) {
        scanner.markDeleted();
      }
    }
  }

  private void drop(int index) {
    memory.add(-get(index).memoryBytes());
    count--;
    if (index <= count / 2) {
      System.arraycopy(slots, head, slots, head + 1, index);
      slots[head++] = null;
    } else {
      System.arraycopy(slots, head + index + 1, slots, head + index, count - index);
      slots[head + count] = null;
    }
    if (index == 0 && counted > 0) {
      counted--;
    }
  }

  /**
   * Cuts deleted entries above the ID off the last node. When a stream's last ID moves back past
   * them, new entries would otherwise follow higher IDs.
   */
  void forgetDeletedAfter(EntryId id) {
    if (count == 0 || !get(count - 1).lastId().isAfter(id)) {
      return;
    }
    Node tail = get(count - 1);
    NodeScanner scanner = new NodeScanner(tail);
    tail.entries = 0;
    while (scanner.next() && scanner.compareTo(id) <= 0) {
      tail.entries++;
      tail.lastMs = scanner.ms;
      tail.lastSeq = scanner.seq;
      tail.size = scanner.endOffset();
    }
  }

  /** Counts the live entries above the ID. */
  long countAfter(EntryId id) {
    int index = indexOfCeiling(id);
    if (index == count) {
      return 0;
    }
    for (counted = Math.max(counted, 1); counted <= index; counted++) {
      Node previous = get(counted - 1);
      get(counted).liveBefore = previous.liveBefore + previous.live;
    }
    long after = live - (get(index).liveBefore - get(0).liveBefore);
    NodeScanner scanner = new NodeScanner(get(index));
    while (scanner.nextLive() && scanner.compareTo(id) <= 0) {
      after--;
    }
    return after;
  }
}
