package io.sluice.broker.stream;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;

/** The entries and counters of the model, with IDs worked out in unbounded arithmetic. */
final class ModelLog {
  private static final BigInteger HALF = BigInteger.ONE.shiftLeft(64);

  final NavigableMap<EntryId, List<String>> entries = new TreeMap<>();
  EntryId last = EntryId.MIN;
  EntryId maxDeleted = EntryId.MIN;
  long added;

  /** The IDs put in each node, deleted ones included. Only approximate trims reveal them. */
  private final List<List<EntryId>> nodes = new ArrayList<>();

  private List<EntryId> newest = List.of();
  private final int nodeEntries;

  ModelLog(int nodeEntries) {
    this.nodeEntries = nodeEntries;
  }

  /** Finds the lowest unused ID, no earlier than the clock, with room in its millisecond. */
  EntryId nextId(long nowMs, int count) {
    BigInteger number =
        unsigned(last.ms())
            .multiply(HALF)
            .add(unsigned(last.seq()))
            .add(BigInteger.ONE)
            .max(unsigned(nowMs).multiply(HALF));
    while (number.mod(HALF).add(BigInteger.valueOf(count)).compareTo(HALF) > 0) {
      number = number.add(BigInteger.ONE);
    }
    return number.bitLength() > 128
        ? null
        : new EntryId(number.divide(HALF).longValue(), number.longValue());
  }

  private static BigInteger unsigned(long half) {
    return new BigInteger(Long.toUnsignedString(half));
  }

  IdRefusal append(EntryId first, List<List<String>> batch) {
    if (first.equals(EntryId.MIN)) {
      return IdRefusal.ZERO;
    }
    if (!first.isAfter(last)) {
      return last.equals(EntryId.MAX) ? IdRefusal.EXHAUSTED : IdRefusal.NOT_ABOVE_LAST;
    }
    for (int i = 0; i < batch.size(); i++) {
      last = new EntryId(first.ms(), first.seq() + i);
      if (newest.size() >= nodeEntries || newest.stream().noneMatch(entries::containsKey)) {
        newest = new ArrayList<>();
        nodes.add(newest);
      }
      newest.add(last);
      entries.put(last, batch.get(i));
      added++;
    }
    return null;
  }

  /** Returns the nodes that still have a live entry. */
  List<List<EntryId>> nodes() {
    nodes.removeIf(node -> node.stream().noneMatch(entries::containsKey));
    return nodes;
  }

  IdRefusal setId(EntryId newLast, OptionalLong newAdded, EntryId newMaxDeleted) {
    if (newMaxDeleted.isAfter(newLast)) {
      return IdRefusal.BELOW_GIVEN_MAX_DELETED;
    } else if (maxDeleted.isAfter(newLast)) {
      return IdRefusal.BELOW_MAX_DELETED;
    } else if (entries.higherKey(newLast) != null) {
      return IdRefusal.BELOW_TOP_ENTRY;
    } else if (newAdded.isPresent() && newAdded.getAsLong() < entries.size()) {
      return IdRefusal.ADDED_BELOW_LENGTH;
    }
    last = newLast;
    added = newAdded.orElse(added);
    maxDeleted = newMaxDeleted.equals(EntryId.MIN) ? maxDeleted : newMaxDeleted;
    nodes().forEach(node -> node.removeIf(id -> id.isAfter(newLast)));
    return null;
  }

  /** Returns a group's read counter once it has stepped from its position to one more entry. */
  long readCountAt(EntryId id, EntryId position, long before) {
    EntryId first = entries.firstKey();
    boolean noHoles = first.isAfter(maxDeleted);
    if (before >= 0 && !first.isAfter(position) && (noHoles || position.isAfter(maxDeleted))) {
      return before + 1;
    }
    if (id.equals(last)) {
      return added;
    }
    return noHoles && id.equals(first) ? added - entries.size() + 1 : -1;
  }
}
