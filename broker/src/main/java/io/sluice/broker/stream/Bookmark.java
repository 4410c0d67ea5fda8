package io.sluice.broker.stream;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What follows a group's position within a block. A group that has stalled keeps one, so that its
 * lag can be told again and again while the block stays on disk.
 */
record Bookmark(Block block, EntryId position, long liveAfter, @Nullable EntryId nextId) {
  static Bookmark at(Block block, EntryId position) {
    NodeList nodes = block.nodes();
    EntryId next = Objects.requireNonNull(position.next());
    return new Bookmark(block, position, nodes.countAfter(position), nodes.firstIdFrom(next));
  }

  /** A block that has lost entries is another object. */
  boolean isAt(Block otherBlock, EntryId otherPosition) {
    return block == otherBlock && position.equals(otherPosition);
  }
}
