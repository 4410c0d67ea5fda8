package io.sluice.broker.stream;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A leaf of the pending list, in parallel arrays. A slot of 28 bytes holds a {@link PendingPart}.
 * Slots are in the order of their tiles, and those of one tile are all in one page.
 */
final class PendingPage extends PendingNode {
  private static final int MAX_SLOTS = 128;
  private static final int MIN_CAPACITY = 2;
  private static final int OVERHEAD_BYTES = 140;
  private static final int SLOT_BYTES = 28;
  private static final int DELIVERY_BYTES = 48;

  /** The ms and base of each slot's tile. */
  private long[] tiles;

  private long[] masks;
  private @Nullable Delivery[] deliveries;
  private int size;

  PendingPage(MemoryMeter memory, int generation) {
    super(memory, generation);
    tiles = new long[2 * MIN_CAPACITY];
    masks = new long[MIN_CAPACITY];
    deliveries = new Delivery[MIN_CAPACITY];
    memory.add(OVERHEAD_BYTES + MIN_CAPACITY * SLOT_BYTES);
  }

  private PendingPage(PendingPage original, int generation) {
    super(original.memory, generation);
    tiles = original.tiles.clone();
    masks = original.masks.clone();
    deliveries = original.deliveries.clone();
    size = original.size;
  }

  @Override
  PendingNode copyInto(int newGeneration) {
    return new PendingPage(this, newGeneration);
  }

  @Override
  void forEachPart(Consumer<PendingPart> action) {
    for (int i = 0; i < size; i++) {
      action.accept(new PendingPart(tile(i), delivery(i)));
    }
  }

  @Override
  boolean isEmpty() {
    return size == 0;
  }

  @Override
  boolean startsAfter(long ms, long seq) {
    return EntryId.compare(tiles[0], tiles[1], ms, seq) > 0;
  }

  @Override
  EntryId lowerBound() {
    return new EntryId(tiles[0], tiles[1]);
  }

  @Override
  EntryId lastId() {
    long mask = 0;
    for (int i = startOfTile(size - 1); i < size; i++) {
      mask |= masks[i];
    }
    return tile(size - 1).with(mask).last();
  }

  @Override
  @Nullable PendingRun search(EntryId from, PendingFilter filter) {
    long base = Tile.baseOf(from.seq());
    int best = -1;
    int bestBit = Long.SIZE;
    for (int i = countBefore(from.ms(), base); i < size && (best < 0 || shareTile(i, best)); i++) {
      long mask = isIn(i, from.ms(), base) ? masks[i] & (-1L << from.seq()) : masks[i];
      int bit = Long.numberOfTrailingZeros(mask);
      if (bit < bestBit && filter.matches(delivery(i))) {
        best = i;
        bestBit = bit;
      }
    }
    return best < 0 ? null : runAt(best, bestBit);
  }

  private PendingRun runAt(int index, int bit) {
    EntryId first = new EntryId(tiles[2 * index], tiles[2 * index + 1] + bit);
    return new PendingRun(
        first, Long.numberOfTrailingZeros(~(masks[index] >>> bit)), delivery(index));
  }

  @Override
  List<PendingPart> partsOf(Tile ids) {
    List<PendingPart> parts = new ArrayList<>(2);
    for (int i = countBefore(ids.ms(), ids.base()); isIn(i, ids.ms(), ids.base()); i++) {
      if ((masks[i] & ids.mask()) != 0) {
        parts.add(new PendingPart(ids.with(masks[i] & ids.mask()), delivery(i)));
      }
    }
    return parts;
  }

  @Override
  @Nullable PendingNode set(Tile ids, @Nullable Delivery state, Tally tally) {
    int index = countBefore(ids.ms(), ids.base());
    boolean placed = state == null;
    while (isIn(index, ids.ms(), ids.base())) {
      long taken = masks[index] & ids.mask();
      if (taken != 0) {
        tally.add(delivery(index), -Long.bitCount(taken));
        masks[index] ^= taken;
      }
      if (!placed && delivery(index).equals(state)) {
        masks[index] |= ids.mask();
        placed = true;
      }
      if (masks[index] == 0) {
        removeAt(index);
      } else {
        index++;
      }
    }
    if (state == null) {
      return null;
    }
    tally.add(state, ids.count());
    cover(state);
    if (!placed) {
      insertAt(index, ids, sharedWithNeighbour(index, state));
    }
    return size < MAX_SLOTS ? null : split(index == size - 1);
  }

  private Delivery sharedWithNeighbour(int index, Delivery state) {
    if (index > 0 && delivery(index - 1).equals(state)) {
      return delivery(index - 1);
    }
    return index < size && delivery(index).equals(state) ? delivery(index) : state;
  }

  private PendingPage split(boolean grewAtEnd) {
    // New IDs mostly arrive at the end, where splitting in half would leave every page half empty.
    // An old tile still moves up, or each of a series of falling IDs would split off a page.
    int kept = startOfTile(grewAtEnd ? size - 2 : size / 2);
    PendingPage upper = new PendingPage(memory, generation);
    for (int i = kept; i < size; i++) {
      upper.insertAt(i - kept, tile(i), delivery(i));
    }
    while (size > kept) {
      removeAt(size - 1);
    }
    upper.resummarise();
    return upper;
  }

  @Override
  void discard() {
    memory.add(-OVERHEAD_BYTES - (long) masks.length * SLOT_BYTES);
  }

  @Override
  void summariseContents() {
    for (int i = 0; i < size; i++) {
      cover(delivery(i));
    }
  }

  @Override
  void offerContents(DeliveryOrder order) {
    for (int i = 0; i < size; i++) {
      // A run begins at each bit that has none just below it.
      for (long starts = masks[i] & ~(masks[i] << 1); starts != 0; starts &= starts - 1) {
        order.offer(runAt(i, Long.numberOfTrailingZeros(starts)));
      }
    }
  }

  /** Counts the slots of lower tiles. */
  private int countBefore(long ms, long base) {
    int low = 0;
    int high = size;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (EntryId.compare(tiles[2 * middle], tiles[2 * middle + 1], ms, base) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private int startOfTile(int index) {
    return countBefore(tiles[2 * index], tiles[2 * index + 1]);
  }

  private boolean isIn(int index, long ms, long base) {
    return index < size && tiles[2 * index] == ms && tiles[2 * index + 1] == base;
  }

  private boolean shareTile(int index, int other) {
    return isIn(index, tiles[2 * other], tiles[2 * other + 1]);
  }

  private Tile tile(int index) {
    return new Tile(tiles[2 * index], tiles[2 * index + 1], masks[index]);
  }

  private Delivery delivery(int index) {
    return Objects.requireNonNull(deliveries[index]);
  }

  private void insertAt(int index, Tile ids, Delivery state) {
    if (size == masks.length) {
      resize(2 * size);
    }
    int chargedBefore = deliveryBytesAt(index);
    move(index, index + 1);
    size++;
    tiles[2 * index] = ids.ms();
    tiles[2 * index + 1] = ids.base();
    masks[index] = ids.mask();
    deliveries[index] = state;
    memory.add((long) deliveryBytesAt(index) + deliveryBytesAt(index + 1) - chargedBefore);
  }

  private void removeAt(int index) {
    int chargedBefore = deliveryBytesAt(index) + deliveryBytesAt(index + 1);
    move(index + 1, index);
    deliveries[--size] = null;
    memory.add((long) deliveryBytesAt(index) - chargedBefore);
    if (masks.length > MIN_CAPACITY && size <= masks.length / 4) {
      resize(masks.length / 2);
    }
  }

  /** Charges a delivery unless the slot before has the same object. An equal one takes heap too. */
  @SuppressWarnings("ReferenceEquality")
  private int deliveryBytesAt(int index) {
    boolean differs = index < size && (index == 0 || delivery(index) != delivery(index - 1));
    return differs ? DELIVERY_BYTES + delivery(index).failures().memoryBytes() : 0;
  }

  /** Moves the slots from one index to the end so that they begin at another. */
  private void move(int from, int to) {
    int count = size - from;
    System.arraycopy(tiles, 2 * from, tiles, 2 * to, 2 * count);
    System.arraycopy(masks, from, masks, to, count);
    System.arraycopy(deliveries, from, deliveries, to, count);
  }

  private void resize(int capacity) {
    memory.add((long) (capacity - masks.length) * SLOT_BYTES);
    tiles = Arrays.copyOf(tiles, 2 * capacity);
    masks = Arrays.copyOf(masks, capacity);
    deliveries = Arrays.copyOf(deliveries, capacity);
  }
}
