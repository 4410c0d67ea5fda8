package io.sluice.broker.stream;

import io.sluice.broker.bytes.MalformedBytes;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A group's own copies of the dead letters that have been sent back to it. The stream may have lost
 * the originals, and no other group must see them. Each stays for as long as it is pending.
 */
public final class ReturnedEntries {
  /** What a copy takes besides its bytes. */
  public static final int ENTRY_BYTES = 120;

  private final MemoryMeter memory;
  private NavigableMap<EntryId, byte[]> packedById = Collections.emptyNavigableMap();
  private long bytes;

  ReturnedEntries(MemoryMeter memory) {
    this.memory = memory;
  }

  public long memoryBytes() {
    return bytes;
  }

  public boolean has(EntryId id) {
    return bytes > 0 && packedById.containsKey(id);
  }

  @Nullable Entry get(EntryId id) {
    byte[] packed = bytes == 0 ? null : packedById.get(id);
    return packed == null ? null : PackedEntry.show(id, packed);
  }

  void put(EntryId id, byte[] packed) {
    MalformedBytes.require(
        PackedEntry.show(id, packed).hasOneValuePerName(), "names and values do not pair up");
    remove(id);
    if (bytes == 0) {
      packedById = new TreeMap<>();
    }
    packedById.put(id, packed);
    charge(ENTRY_BYTES + (long) packed.length);
  }

  void remove(Tile ids) {
    for (long rest = bytes == 0 ? 0 : ids.mask(); rest != 0; rest &= rest - 1) {
      remove(ids.with(rest).first());
    }
  }

  private void remove(EntryId id) {
    byte[] packed = bytes == 0 ? null : packedById.remove(id);
    if (packed != null) {
      charge(-ENTRY_BYTES - (long) packed.length);
    }
  }

  private void charge(long change) {
    bytes += change;
    memory.add(change);
  }

  /** Returns a copy of the list, for any thread to read. */
  List<Map.Entry<EntryId, byte[]>> snapshot() {
    return packedById.entrySet().stream()
        .map(each -> Map.entry(each.getKey(), each.getValue()))
        .toList();
  }
}
