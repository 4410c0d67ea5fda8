package io.sluice.broker.delivery;

import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Tile;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A group's pending messages that have a key, in ID order and in parallel arrays. Each is linked to
 * the next of its {@link Lane}. Finished ones leave gaps, which are closed when the arrays are
 * full.
 */
final class Slots {
  static final int NONE = -1;

  // The states of a slot. Those from FRESH up may be delivered when their turn comes.
  static final byte DONE = 0;
  static final byte IN_FLIGHT = 1;

  /** For a backoff to end, or for dead letters. */
  static final byte WAITING = 2;

  /** Lined up, and never delivered. */
  static final byte FRESH = 3;

  /** Lined up to be delivered again. */
  static final byte RETRY = 4;

  private static final int MIN_CAPACITY = 8;
  private static final int SLOT_BYTES = 26;

  long[] ms = new long[0];
  long[] seq = new long[0];
  int[] next = new int[0];
  byte[] state = new byte[0];
  private @Nullable Lane[] lanes = new Lane[0];

  /** A bit for each lane's ready slot. */
  private long[] ready = new long[0];

  private int size;
  private int live;

  @SuppressWarnings("unused") // Keeps the compiler from dropping the reads of touchLanes.
  private int touched;

  int live() {
    return live;
  }

  Lane lane(int slot) {
    return Objects.requireNonNull(lanes[slot]);
  }

  EntryId id(int slot) {
    return new EntryId(ms[slot], seq[slot]);
  }

  /** Adds a message above all the others, at the end of its lane. Any slot's number may change. */
  int append(long idMs, long idSeq, Lane lane, byte newState) {
    if (size == state.length) {
      closeGaps();
    }
    int slot = size++;
    live++;
    ms[slot] = idMs;
    seq[slot] = idSeq;
    state[slot] = newState;
    lanes[slot] = lane;
    next[slot] = NONE;
    if (lane.head == NONE) {
      lane.head = slot;
    } else {
      next[lane.tail] = slot;
    }
    lane.tail = slot;
    return slot;
  }

  void finish(int slot) {
    state[slot] = DONE;
    live--;
  }

  /** Returns the first slot that is in a tile or above it. */
  int firstIn(Tile tile) {
    int low = 0;
    int high = size;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (EntryId.compare(ms[middle], seq[middle], tile.ms(), tile.base()) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Returns the first unfinished slot from one on that the tile names, or {@link #NONE}. */
  int nextIn(Tile tile, int from) {
    for (int slot = from;
        slot < size && ms[slot] == tile.ms() && (seq[slot] - tile.base()) >>> 6 == 0;
        slot++) {
      if ((tile.mask() >>> seq[slot] & 1) != 0 && state[slot] != DONE) {
        return slot;
      }
    }
    return NONE;
  }

  /**
   * Reads the lanes of a tile's slots in a loop with no branch, so that their cache misses overlap.
   */
  void touchLanes(Tile tile, int first) {
    if (first == NONE) {
      return;
    }
    int sum = 0;
    for (long rest = tile.mask() >>> seq[first]; rest != 0; rest &= rest - 1) {
      sum += lane(Math.min(first + Long.numberOfTrailingZeros(rest), size - 1)).head;
    }
    touched = sum;
  }

  void flipReady(int slot) {
    ready[slot >>> 6] ^= 1L << slot;
  }

  /** Returns the first ready slot from one on, or {@link #NONE}. */
  int nextReady(int from) {
    for (int word = from >>> 6; word << 6 < size; word++) {
      long bits = word == from >>> 6 ? ready[word] & (-1L << from) : ready[word];
      if (bits != 0) {
        return (word << 6) + Long.numberOfTrailingZeros(bits);
      }
    }
    return NONE;
  }

  long memoryBytes() {
    return (long) SLOT_BYTES * state.length;
  }

  /** Moves the live slots down, and leaves room for at least as many again. */
  private void closeGaps() {
    Arrays.fill(ready, 0);
    int kept = 0;
    for (int old = 0; old < size; old++) {
      if (state[old] != DONE) {
        move(old, kept++);
      }
    }
    size = kept;
    if (2 * kept >= state.length || 16 * kept < state.length) {
      int capacity = Math.max(MIN_CAPACITY, 3 * kept);
      ms = Arrays.copyOf(ms, capacity);
      seq = Arrays.copyOf(seq, capacity);
      next = Arrays.copyOf(next, capacity);
      state = Arrays.copyOf(state, capacity);
      lanes = Arrays.copyOf(lanes, capacity);
      ready = Arrays.copyOf(ready, capacity / Long.SIZE + 1);
    }
  }

  private void move(int old, int slot) {
    Lane lane = lane(old);
    ms[slot] = ms[old];
    seq[slot] = seq[old];
    state[slot] = state[old];
    lanes[slot] = lane;
    next[slot] = NONE;
    if (lane.head == old) {
      lane.head = slot;
    } else {
      next[lane.tail] = slot;
    }
    lane.tail = slot;
    if (lane.front == old) {
      lane.front = slot;
    }
    if (lane.readySlot == old) {
      lane.readySlot = slot;
      flipReady(slot);
    }
  }
}
