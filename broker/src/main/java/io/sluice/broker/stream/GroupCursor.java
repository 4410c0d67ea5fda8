package io.sluice.broker.stream;

import org.jspecify.annotations.Nullable;

/**
 * Moves over the entries that a group can deliver: its stream's, and those that have been returned
 * to it. It tells when it would need the disk, so that a delivery can end there.
 */
public final class GroupCursor {
  private final Group group;
  private final EntryLog log;
  private final EntryCursor cursor;
  private @Nullable Entry returned;

  // The IDs last found to be in memory.
  private EntryId warmFrom = EntryId.MAX;
  private EntryId warmThrough = EntryId.MIN;

  public GroupCursor(Group group) {
    this.group = group;
    this.log = group.stream().log();
    this.cursor = group.stream().cursor();
  }

  /** Tells whether going to the ID would read the disk. */
  public boolean isCold(EntryId id) {
    if (!log.hasColdBlocks() || (!warmFrom.isAfter(id) && !id.isAfter(warmThrough))) {
      return false;
    }
    int index = log.blockIndexOfCeiling(id);
    Block block = index < log.blockCount() ? log.block(index) : null;
    if (block != null && !block.body.isResident()) {
      return !block.startsAfter(id) && !group.returned().has(id);
    }
    warmFrom = id;
    warmThrough = block == null ? EntryId.MAX : block.lastId();
    return false;
  }

  /** Goes to the entry with this ID, and tells whether there is one. */
  public boolean find(EntryId id) {
    returned = group.returned().get(id);
    return returned != null || cursor.find(id);
  }

  /** Goes to the stream's first entry at or after the ID, unless there is none in memory. */
  public boolean seekWarm(EntryId id) {
    returned = null;
    Block around = log.blockAround(id);
    return (around == null || around.body.isResident())
        && cursor.seek(id)
        && !cursor.isAtColdBlock();
  }

  /** Goes to the stream's next entry, unless there is none in memory. */
  public boolean nextWarm() {
    return cursor.next() && !cursor.isAtColdBlock();
  }

  public boolean isAfter(EntryId id) {
    return cursor.isAfter(id);
  }

  public Entry entry() {
    return returned != null ? returned : cursor.entry();
  }
}
