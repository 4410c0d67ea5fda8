package io.sluice.broker.stream;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Spans in ID order, none of them empty. Adding at the back and dropping at the front take constant
 * time.
 *
 * <p>Each span carries a running count of the live entries before it, which makes lag a search and
 * a subtraction. A deletion far from the front only marks the later counts as outdated, and the
 * next question brings them up to date as far as it needs.
 */
abstract sealed class SpanList<T extends Span> permits NodeList, BlockList {
  private static final int NEAR_FRONT = 256;

  private final MemoryMeter memory;
  private @Nullable Span[] slots = new Span[1];
  private int head;
  private int count;
  private long live;
  private long size;

  /** How many spans from the front have a correct running count. */
  private int counted;

  SpanList(MemoryMeter memory) {
    this.memory = memory;
  }

  /** Returns what is left of a span that a removal reaches, or null if nothing is. */
  abstract @Nullable T without(T span, EntryId from, EntryId to, boolean covered);

  final int count() {
    return count;
  }

  final long live() {
    return live;
  }

  /** Returns the sum of the spans' sizes. */
  final long size() {
    return size;
  }

  final MemoryMeter memory() {
    return memory;
  }

  @SuppressWarnings("unchecked")
  final T get(int index) {
    return (T) Objects.requireNonNull(slots[head + index]);
  }

  final T last() {
    return get(count - 1);
  }

  @SuppressWarnings("unchecked")
  final List<T> toList() {
    return (List<T>) Arrays.asList(Arrays.copyOfRange(slots, head, head + count));
  }

  /** Returns the first span that ends at or after the ID, or {@link #count} if there is none. */
  final int indexOfCeiling(EntryId id) {
    if (count == 0 || last().endsBefore(id)) {
      return count;
    }
    int low = 0;
    int high = count - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (get(middle).endsBefore(id)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  final void add(T span) {
    if (head + count == slots.length) {
      slots = Arrays.copyOfRange(slots, head, head + count + count / 2 + 1);
      head = 0;
    }
    slots[head + count++] = span;
    tally(span, 1);
  }

  /** Puts one span in the place of some that have the same entries between them. */
  final void replace(int index, int replaced, T span) {
    for (int i = 0; i < replaced; i++) {
      tally(get(index + i), -1);
    }
    span.liveBefore = get(index).liveBefore;
    slots[head + index] = span;
    tally(span, 1);
    if (replaced > 1) {
      int end = head + count;
      System.arraycopy(
          slots, head + index + replaced, slots, head + index + 1, count - index - replaced);
      count -= replaced - 1;
      Arrays.fill(slots, head + count, end, null);
      counted = Math.min(counted, index + 1);
    }
  }

  final T takeFirst() {
    T first = get(0);
    tally(first, -1);
    drop(0);
    return first;
  }

  /** Takes a span out of the totals before it changes, or puts it back in afterwards. */
  void tally(T span, int sign) {
    live += (long) sign * span.live;
    size += (long) sign * span.size;
    memory.add((long) sign * span.memoryBytes());
  }

  /** Removes the live entries from one ID to another, inclusive, and returns how many went. */
  final long remove(EntryId from, EntryId to) {
    long liveAtStart = live;
    int index = indexOfCeiling(from);
    while (index < count && !get(index).startsAfter(to)) {
      T span = get(index);
      long liveThrough = span.liveBefore + span.live;
      tally(span, -1);
      int liveInSpan = span.live;
      T rest = without(span, from, to, !from.isAfter(span.firstId()) && !span.lastId().isAfter(to));
      if (index < counted && index <= NEAR_FRONT) {
        // Counts are read relative to the first span's, so raising these leaves the later ones
        // correct.
        for (int i = 0; i < index; i++) {
          get(i).liveBefore += liveInSpan - (rest == null ? 0 : rest.live);
        }
      } else {
        counted = Math.min(counted, index);
      }
      if (rest == null) {
        drop(index);
      } else {

        rest.liveBefore = liveThrough - rest.live;
        slots[head + index++] = rest;
        tally(rest, 1);
      }
    }
    return liveAtStart - live;
  }

  private void drop(int index) {
    count--;
    if (index <= count / 2) {
      System.arraycopy(slots, head, slots, head + 1, index);
      slots[head++] = null;
    } else {
      System.arraycopy(slots, head + index + 1, slots, head + index, count - index);
      slots[head + count] = null;
    }
    if (index < counted) {
      counted--;
    }
  }

  /** Counts the live entries above the ID. */
  final long countAfter(EntryId id) {
    EntryId next = id.next();
    int index = next == null ? count : indexOfCeiling(next);
    if (index == count) {
      return 0;
    }
    for (counted = Math.max(counted, 1); counted <= index; counted++) {
      T previous = get(counted - 1);
      get(counted).liveBefore = previous.liveBefore + previous.live;
    }
    T span = get(index);
    long fromSpanOn = live - (span.liveBefore - get(0).liveBefore);
    return span.startsAfter(id) ? fromSpanOn : fromSpanOn - span.live + span.countAfter(id);
  }
}
