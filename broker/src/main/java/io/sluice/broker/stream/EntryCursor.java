package io.sluice.broker.stream;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves forward over a stream's live entries. It is void once the entries change.
 *
 * <p>A block knows its first ID, so the cursor opens it only to read that entry or to go past it.
 */
final class EntryCursor {
  private final EntryLog log;
  private final Entry window = new Entry();
  private @Nullable NodeScanner scanner;

  /** The block that it is in, or the number of blocks for the nodes after them. */
  private int blockIndex;

  /** Null while it stands at the start of a block that it has not opened. */
  private @Nullable NodeList nodes;

  private int nodeIndex;
  private boolean onEntry;

  EntryCursor(EntryLog log) {
    this.log = log;
  }

  /** Goes to the first live entry at or after the ID, and tells whether there is one. */
  boolean seek(EntryId id) {
    // Claims look up rising IDs, which mostly lie a few steps on in the same node or the next.
    if (!onEntry || nodes == null || isAfter(id)) {
      onEntry = enterBlock(log.blockIndexOfCeiling(id), id);
    } else if (nodes.get(nodeIndex).endsBefore(id)) {
      boolean inNext = nodeIndex + 1 < nodes.count() && !nodes.get(nodeIndex + 1).endsBefore(id);
      onEntry = inNext ? enterNode(nodeIndex + 1) : enterBlock(log.blockIndexOfCeiling(id), id);
    }
    while (onEntry && compareTo(id) < 0) {
      next();
    }
    return onEntry;
  }

  /** Goes to the entry with this ID, and tells whether it is live. */
  boolean find(EntryId id) {
    return seek(id) && compareTo(id) == 0;
  }

  /** Goes to the next live entry, and tells whether there is one. */
  boolean next() {
    onEntry =
        scanner().nextLive()
            || enterNode(nodeIndex + 1)
            || (blockIndex < log.blockCount() && enterBlock(blockIndex + 1, EntryId.MIN));
    return onEntry;
  }

  private boolean enterBlock(int index, EntryId id) {
    blockIndex = index;
    if (index == log.blockCount()) {
      nodes = log.open();
    } else {
      nodes = log.block(index).mustOpenToSeek(id) ? log.block(index).nodes() : null;
    }
    return nodes == null || enterNode(nodes.indexOfCeiling(id));
  }

  private boolean enterNode(int index) {
    NodeList list = Objects.requireNonNull(nodes);
    if (index >= list.count()) {
      return false;
    }
    nodeIndex = index;
    if (scanner == null) {
      scanner = new NodeScanner(list.get(index));
    } else {
      scanner.restart(list.get(index));
    }
    return scanner.nextLive();
  }

  /** Tells whether it stands at the start of a block that is on disk alone. */
  boolean isAtColdBlock() {
    return nodes == null && !log.block(blockIndex).body.isResident();
  }

  boolean isAfter(EntryId id) {
    return compareTo(id) > 0;
  }

  private int compareTo(EntryId id) {
    return nodes == null ? id().compareTo(id) : scanner().compareTo(id);
  }

  EntryId id() {
    return nodes == null ? log.block(blockIndex).firstId() : scanner().id();
  }

  Entry entry() {
    return scanner().show(window);
  }

  private NodeScanner scanner() {
    if (nodes == null) {
      nodes = log.block(blockIndex).nodes();
      enterNode(0);
    }
    return Objects.requireNonNull(scanner);
  }
}
