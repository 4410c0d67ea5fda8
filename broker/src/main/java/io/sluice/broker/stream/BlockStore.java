package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import java.util.Collection;

/** Keeps the bytes of all streams' blocks, and decides which of them are in memory. */
public interface BlockStore {
  /** Returns the size at which a stream's full nodes are sealed into a block. */
  int blockBytes();

  /** Returns an empty buffer with at least this much room, for {@link #add}. */
  ByteWriter newImage(int bytes);

  BlockBody add(EntryLog owner, ByteWriter image);

  /** Returns the body of a block that is on disk. */
  BlockBody readPlace(ByteReader in, EntryLog owner);

  /** Notes a change in {@link EntryLog#looseBytes}. */
  void looseBytesChanged(EntryLog log, int change);

  /** Tells whether a block may be written again only to save memory. */
  boolean hasRoomToRewrite();

  /** Returns the memory that blocks take which are not yet on disk, and so cannot be evicted. */
  long unwrittenBytes();

  /** Returns the most that one operation should ask {@link #load} for. */
  long loadLimitBytes();

  /**
   * Has these in memory on return, or throws to put the operation off until they are. The caller
   * must have done nothing yet that it cannot do twice.
   */
  void load(Collection<BlockBody> bodies);

  /** Begins to read a body that is likely to be needed next, if there is room. */
  void readAhead(BlockBody body);
}
