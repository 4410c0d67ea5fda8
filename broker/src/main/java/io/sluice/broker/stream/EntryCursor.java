package io.sluice.broker.stream;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Moves forward over a stream's live entries. It is void once the entries change. */
final class EntryCursor {
  private final NodeList nodes;
  private final Entry window = new Entry();
  private @Nullable NodeScanner scanner;
  private int nodeIndex;
  private boolean onEntry;

  EntryCursor(NodeList nodes) {
    this.nodes = nodes;
  }

  /** Goes to the first live entry at or after the ID, and tells whether there is one. */
  boolean seek(EntryId id) {
    // Claims look up rising IDs, which mostly lie a few steps on in the same node.
    if (!onEntry || scanner().compareTo(id) > 0 || id.isAfter(nodes.get(nodeIndex).lastId())) {
      onEntry = enter(nodes.indexOfCeiling(id));
    }
    while (onEntry && scanner().compareTo(id) < 0) {
      next();
    }
    return onEntry;
  }

  /** Goes to the entry with this ID, and tells whether it is live. */
  boolean find(EntryId id) {
    return seek(id) && scanner().compareTo(id) == 0;
  }

  /** Goes to the next live entry, and tells whether there is one. */
  boolean next() {
    onEntry = scanner().nextLive() || enter(nodeIndex + 1);
    return onEntry;
  }

  private boolean enter(int index) {
    if (index >= nodes.count()) {
      return false;
    }
    nodeIndex = index;
    if (scanner == null) {
      scanner = new NodeScanner(nodes.get(index));
    } else {
      scanner.restart(nodes.get(index));
    }
    return scanner.nextLive();
  }

  boolean isAfter(EntryId id) {
    return scanner().compareTo(id) > 0;
  }

  EntryId id() {
    return scanner().id();
  }

  Entry entry() {
    return scanner().show(window);
  }

  private NodeScanner scanner() {
    return Objects.requireNonNull(scanner);
  }
}
