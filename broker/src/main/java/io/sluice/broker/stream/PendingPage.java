package io.sluice.broker.stream;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A leaf of the pending list: runs in ID order, in parallel arrays, at 22 bytes each. */
final class PendingPage extends PendingNode {
  static final int MAX_RUN_LENGTH = Character.MAX_VALUE;

  private static final int MAX_RUNS = 128;
  private static final int MIN_CAPACITY = 2;
  private static final int OVERHEAD_BYTES = 132;
  private static final int RUN_BYTES = 22;
  private static final int DELIVERY_BYTES = 48;

  /** The ms and seq of each run's first ID. */
  private long[] ids;

  private char[] lengths;
  private @Nullable Delivery[] deliveries;
  private int size;

  PendingPage(MemoryMeter memory, int generation) {
    super(memory, generation);
    ids = new long[2 * MIN_CAPACITY];
    lengths = new char[MIN_CAPACITY];
    deliveries = new Delivery[MIN_CAPACITY];
    memory.add(OVERHEAD_BYTES + MIN_CAPACITY * RUN_BYTES);
  }

  private PendingPage(PendingPage original, int generation) {
    super(original.memory, generation);
    ids = original.ids.clone();
    lengths = original.lengths.clone();
    deliveries = original.deliveries.clone();
    size = original.size;
  }

  @Override
  PendingNode copyInto(int newGeneration) {
    return new PendingPage(this, newGeneration);
  }

  @Override
  void forEachRun(Consumer<PendingRun> action) {
    for (int i = 0; i < size; i++) {
      action.accept(run(i));
    }
  }

  @Override
  boolean isEmpty() {
    return size == 0;
  }

  @Override
  boolean startsAfter(EntryId id) {
    return startsAfter(0, id);
  }

  private boolean startsAfter(int index, EntryId id) {
    return EntryId.compare(ids[2 * index], ids[2 * index + 1], id.ms(), id.seq()) > 0;
  }

  @Override
  EntryId firstId() {
    return new EntryId(ids[0], ids[1]);
  }

  @Override
  EntryId lastId() {
    return run(size - 1).last();
  }

  @Override
  @Nullable PendingRun search(EntryId from, PendingFilter filter) {
    int index = countStartingBy(from);
    if (index > 0 && filter.matches(delivery(index - 1))) {
      int offset = offsetIn(index - 1, from);
      if (offset < lengths[index - 1]) {
        return new PendingRun(from, lengths[index - 1] - offset, delivery(index - 1));
      }
    }
    for (; index < size; index++) {
      if (filter.matches(delivery(index))) {
        return run(index);
      }
    }
    return null;
  }

  @Override
  @Nullable PendingNode insert(PendingRun run) {
    cover(run.delivery());
    int index = countStartingBy(run.first());
    if (index > 0 && delivery(index - 1).equals(run.delivery())) {
      int length = lengths[index - 1];
      if (offsetIn(index - 1, run.first()) == length && length + run.length() <= MAX_RUN_LENGTH) {
        lengths[index - 1] = (char) (length + run.length());
        return null;
      }
      run = run.with(delivery(index - 1));
    } else if (index < size && delivery(index).equals(run.delivery())) {
      run = run.with(delivery(index));
    }
    if (size < MAX_RUNS) {
      insertAt(index, run);
      return null;
    }
    // New IDs mostly arrive at the end, where splitting in half would leave every page half empty.
    // One run still moves up, or each of a series of falling IDs would split off a page of its own.
    int kept = index == size ? size - 1 : size / 2;
    PendingPage upper = new PendingPage(memory, generation);
    for (int i = kept; i < size; i++) {
      upper.insertAt(i - kept, run(i));
    }
    while (size > kept) {
      removeAt(size - 1);
    }
    if (index < kept) {
      insertAt(index, run);
    } else {
      upper.insertAt(index - kept, run);
    }
    upper.resummarise();
    return upper;
  }

  @Override
  @Nullable PendingRun cut(PendingRun part) {
    int index = countStartingBy(part.first()) - 1;
    int below = offsetIn(index, part.first());
    int above = lengths[index] - below - part.length();
    if (below > 0) {
      lengths[index] = (char) below;
      return above == 0
          ? null
          : new PendingRun(part.first().plus(part.length()), above, delivery(index));
    }
    if (above > 0) {
      ids[2 * index + 1] += part.length();
      lengths[index] = (char) above;
    } else {
      removeAt(index);
    }
    return null;
  }

  @Override
  void discard() {
    memory.add(-OVERHEAD_BYTES - (long) lengths.length * RUN_BYTES);
  }

  @Override
  void summariseContents() {
    for (int i = 0; i < size; i++) {
      cover(delivery(i));
    }
  }

  @Override
  void offerContents(DeliveryOrder order) {
    forEachRun(order::offer);
  }

  /** Counts the runs that start at or before the ID. */
  private int countStartingBy(EntryId id) {
    int low = 0;
    int high = size;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (startsAfter(middle, id)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /** Returns how far into a run an ID at or after its start lies, or more than any run's length. */
  private int offsetIn(int index, EntryId id) {
    long offset = id.seq() - ids[2 * index + 1];
    boolean near = id.ms() == ids[2 * index] && offset >= 0 && offset <= MAX_RUN_LENGTH;
    return near ? (int) offset : Integer.MAX_VALUE;
  }

  private PendingRun run(int index) {
    EntryId first = new EntryId(ids[2 * index], ids[2 * index + 1]);
    return new PendingRun(first, lengths[index], delivery(index));
  }

  private Delivery delivery(int index) {
    return Objects.requireNonNull(deliveries[index]);
  }

  private void insertAt(int index, PendingRun run) {
    if (size == lengths.length) {
      resize(2 * size);
    }
    int chargedBefore = deliveryBytesAt(index);
    move(index, index + 1);
    size++;
    ids[2 * index] = run.first().ms();
    ids[2 * index + 1] = run.first().seq();
    lengths[index] = (char) run.length();
    deliveries[index] = run.delivery();
    memory.add((long) deliveryBytesAt(index) + deliveryBytesAt(index + 1) - chargedBefore);
  }

  private void removeAt(int index) {
    int chargedBefore = deliveryBytesAt(index) + deliveryBytesAt(index + 1);
    move(index + 1, index);
    deliveries[--size] = null;
    memory.add((long) deliveryBytesAt(index) - chargedBefore);
    if (lengths.length > MIN_CAPACITY && size <= lengths.length / 4) {
      resize(lengths.length / 2);
    }
  }

  /** Charges a delivery unless the run before has the same object. An equal one takes heap too. */
  @SuppressWarnings("ReferenceEquality")
  private int deliveryBytesAt(int index) {
    boolean differs = index < size && (index == 0 || delivery(index) != delivery(index - 1));
    return differs ? DELIVERY_BYTES : 0;
  }

  /** Moves the runs from one index to the end so that they begin at another. */
  private void move(int from, int to) {
    int count = size - from;
    System.arraycopy(ids, 2 * from, ids, 2 * to, 2 * count);
    System.arraycopy(lengths, from, lengths, to, count);
    System.arraycopy(deliveries, from, deliveries, to, count);
  }

  private void resize(int capacity) {
    memory.add((long) (capacity - lengths.length) * RUN_BYTES);
    ids = Arrays.copyOf(ids, 2 * capacity);
    lengths = Arrays.copyOf(lengths, capacity);
    deliveries = Arrays.copyOf(deliveries, capacity);
  }
}
