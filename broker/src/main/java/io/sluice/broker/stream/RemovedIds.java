package io.sluice.broker.stream;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Ranges of IDs that have been removed. Once they are many, it names some others too. */
final class RemovedIds {
  private static final int MAX_RANGES = 256;
  private static final int RANGE_BYTES = 104;

  private final NavigableMap<EntryId, EntryId> ranges = new TreeMap<>();
  private final MemoryMeter memory;

  RemovedIds(MemoryMeter memory) {
    this.memory = memory;
  }

  boolean mayContain(EntryId id) {
    Map.Entry<EntryId, EntryId> range = ranges.floorEntry(id);
    return range != null && !id.isAfter(range.getValue());
  }

  void add(EntryId from, EntryId to) {
    int before = ranges.size();
    EntryId first = from;
    EntryId last = to;
    for (Map.Entry<EntryId, EntryId> range = ranges.floorEntry(to);
        range != null && !from.isAfter(range.getValue());
        range = ranges.floorEntry(to)) {
      first = EntryId.min(first, range.getKey());
      last = EntryId.max(last, range.getValue());
      ranges.remove(range.getKey());
    }
    ranges.put(first, last);
    if (ranges.size() == MAX_RANGES) {
      joinPairs();
    }
    memory.add((long) RANGE_BYTES * (ranges.size() - before));
  }

  private void joinPairs() {
    List<EntryId> starts = new ArrayList<>(ranges.keySet());
    for (int i = 0; i < starts.size(); i += 2) {
      ranges.put(starts.get(i), ranges.remove(starts.get(i + 1)));
    }
  }
}
