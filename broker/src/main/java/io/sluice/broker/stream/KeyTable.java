package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.Varints;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The latest ID of each key, for as many keys as fit in a set size. Keys are kept whole, so two
 * that share a hash are never confused. It grows by pages, and so never copies or rehashes.
 *
 * <pre>
 * record = ms seq flag sized(key)
 * </pre>
 */
final class KeyTable {
  static final int ABSENT = 0;

  private static final int OFFSET_BITS = 14;
  private static final int SEQ = Long.BYTES;
  private static final int FLAG = SEQ + Long.BYTES;
  private static final int KEY = FLAG + 1;

  /** A page's header and its place in the list. */
  private static final int PAGE_OVERHEAD_BYTES = 24;

  /** Keys that were chosen to collide fill the table early, and cannot make one step long. */
  private static final int MAX_PROBES = 128;

  private final MemoryMeter memory;
  private final long limitBytes;
  private final int pageBytes;
  private final long seed;

  /** Each holds a record's page, counted from 1, and its offset there. */
  private final int[] slots;

  private final List<byte[]> pages = new ArrayList<>();
  private final ByteReader reader = new ByteReader();
  private int lastPageUsed;
  private int count;

  KeyTable(long mostKeys, int limitBytes, long seed, MemoryMeter memory) {
    long wanted = Math.min(4 * mostKeys, limitBytes / 3 / Integer.BYTES);
    this.slots = new int[Integer.highestOneBit((int) Math.max(2, wanted))];
    this.limitBytes = limitBytes;
    this.pageBytes = Math.min(1 << OFFSET_BITS, limitBytes / 4);
    this.seed = seed;
    this.memory = memory;
    memory.add((long) Integer.BYTES * slots.length);
  }

  /** Makes this its key's latest, and tells whether there was room. The first key always fits. */
  boolean put(KeyedEntry entry) {
    int slot = slotOf(entry);
    if (slot < 0 || (slots[slot] == ABSENT && !add(slot, entry))) {
      return false;
    }
    int offset = offset(slots[slot]);
    putLong(page(slots[slot]), offset, entry.ms);
    putLong(page(slots[slot]), offset + SEQ, entry.seq);
    return true;
  }

  /** Returns the record of the entry's key, or {@link #ABSENT}. */
  int find(KeyedEntry entry) {
    int slot = slotOf(entry);
    return slot < 0 ? ABSENT : slots[slot];
  }

  EntryId latest(int record) {
    byte[] page = page(record);
    return new EntryId(getLong(page, offset(record)), getLong(page, offset(record) + SEQ));
  }

  void noteOlderKept(int record) {
    page(record)[offset(record) + FLAG] = 1;
  }

  /** Tells whether an entry of the key, other than its latest, has had to stay. */
  boolean hasOlderKept(int record) {
    return page(record)[offset(record) + FLAG] != 0;
  }

  private boolean add(int slot, KeyedEntry entry) {
    int needed = KEY + Varints.size(entry.keyLength) + entry.keyLength;
    if (2 * count >= slots.length) {
      return false;
    }
    if (pages.isEmpty() || pages.get(pages.size() - 1).length - lastPageUsed < needed) {
      int bytes = Math.max(needed, pageBytes);
      if (count > 0 && memory.bytes() + PAGE_OVERHEAD_BYTES + bytes > limitBytes) {
        return false;
      }
      pages.add(new byte[bytes]);
      lastPageUsed = 0;
      memory.add((long) PAGE_OVERHEAD_BYTES + bytes);
    }
    byte[] page = pages.get(pages.size() - 1);
    slots[slot] = pages.size() << OFFSET_BITS | lastPageUsed;
    int start = Varints.put(page, lastPageUsed + KEY, entry.keyLength);
    System.arraycopy(entry.bytes, entry.keyOffset, page, start, entry.keyLength);
    lastPageUsed += needed;
    count++;
    return true;
  }

  /** Returns the slot that has the key or would take it, or -1 if none is near enough. */
  private int slotOf(KeyedEntry entry) {
    long hash = seed;
    for (int i = 0; i < entry.keyLength; i++) {
      hash = (hash ^ (hash >>> 29) ^ entry.bytes[entry.keyOffset + i]) * 0x9E3779B97F4A7C15L;
    }
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      int slot = ((int) (hash >>> 32) + probe * (probe + 1) / 2) & (slots.length - 1);
      if (slots[slot] == ABSENT || hasKey(slots[slot], entry)) {
        return slot;
      }
    }
    return -1;
  }

  private boolean hasKey(int record, KeyedEntry entry) {
    byte[] page = page(record);
    reader.wrap(page, offset(record) + KEY, page.length - offset(record) - KEY);
    int length = reader.skipSized();
    return Arrays.equals(
        page,
        reader.position() - length,
        reader.position(),
        entry.bytes,
        entry.keyOffset,
        entry.keyOffset + entry.keyLength);
  }

  private byte[] page(int record) {
    return pages.get((record >>> OFFSET_BITS) - 1);
  }

  private static int offset(int record) {
    return record & ((1 << OFFSET_BITS) - 1);
  }

  private static void putLong(byte[] page, int offset, long value) {
    for (int i = 0; i < Long.BYTES; i++) {
      page[offset + i] = (byte) (value >>> (Byte.SIZE * i));
    }
  }

  private static long getLong(byte[] page, int offset) {
    long value = 0;
    for (int i = 0; i < Long.BYTES; i++) {
      value |= (page[offset + i] & 0xFFL) << (Byte.SIZE * i);
    }
    return value;
  }
}
