package io.sluice.broker.disk;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * A file's bytes: those that a read sees, those that are durable, and every version between.
 * Sectors are replaced and never changed, so versions and disks can share them.
 */
final class FileContents implements Inode {
  static final int SECTOR_BYTES = 512;
  private static final byte[] ZEROS = new byte[SECTOR_BYTES];

  private final List<byte[]> visible = new ArrayList<>();
  private final List<byte[]> durable = new ArrayList<>();
  private final Map<Integer, List<Unsynced<byte[]>>> dirtySectors = new TreeMap<>();
  private final List<Unsynced<Integer>> unsyncedLengths = new ArrayList<>();
  private int length;
  private int durableLength;

  int length() {
    return length;
  }

  /** Fills the buffer, which must not reach past the end of the file. */
  void read(ByteBuffer target, int offset) {
    for (int at = offset; target.hasRemaining(); ) {
      int count = Math.min(target.remaining(), SECTOR_BYTES - at % SECTOR_BYTES);
      target.put(visible.get(at / SECTOR_BYTES), at % SECTOR_BYTES, count);
      at += count;
    }
  }

  void write(ByteBuffer source, int offset) {
    int end = offset + source.remaining();
    int firstSector = Math.min(offset, length) / SECTOR_BYTES; // A gap is written too, as zeros.
    if (end > length) {
      setLength(end);
    }
    for (int index = firstSector; index * SECTOR_BYTES < end; index++) {
      byte[] sector = visible.get(index).clone();
      int from = Math.max(0, offset - index * SECTOR_BYTES);
      if (from < SECTOR_BYTES) {
        source.get(sector, from, Math.min(source.remaining(), SECTOR_BYTES - from));
      }
      visible.set(index, sector);
      dirtySectors.computeIfAbsent(index, unused -> new ArrayList<>()).add(new Unsynced<>(sector));
    }
  }

  void truncate(long maxLength) {
    if (maxLength < length) {
      setLength((int) maxLength);
    }
  }

  void sync() {
    resize(durable, length);
    for (int index : dirtySectors.keySet()) {
      if (index < visible.size()) {
        durable.set(index, visible.get(index));
      }
    }
    durableLength = length;
    unsyncedLengths.clear();
    markClean();
  }

  /** Forgets that any sector needs saving. */
  void markClean() {
    dirtySectors.clear();
  }

  void flipBit(int offset, int bit) {
    int index = offset / SECTOR_BYTES;
    UnaryOperator<byte[]> flip =
        sector -> {
          byte[] damaged = sector.clone();
          damaged[offset % SECTOR_BYTES] ^= (byte) (1 << bit);
          return damaged;
        };
    visible.set(index, flip.apply(visible.get(index)));
    if (offset < durableLength) {
      durable.set(index, flip.apply(durable.get(index)));
    }
    if (dirtySectors.containsKey(index)) {
      dirtySectors
          .get(index)
          .replaceAll(old -> new Unsynced<>(old.order(), flip.apply(old.value())));
    }
  }

  void addUnsyncedTo(List<Unsynced<?>> changes) {
    changes.addAll(unsyncedLengths);
    dirtySectors.values().forEach(changes::addAll);
  }

  FileContents copy() {
    FileContents copy = new FileContents();
    copy.visible.addAll(visible);
    copy.durable.addAll(durable);
    dirtySectors.forEach(
        (index, versions) -> copy.dirtySectors.put(index, new ArrayList<>(versions)));
    copy.unsyncedLengths.addAll(unsyncedLengths);
    copy.length = length;
    copy.durableLength = durableLength;
    return copy;
  }

  FileContents after(PowerCut cut) {
    FileContents left = new FileContents();
    left.length = cut.pick(durableLength, unsyncedLengths);
    for (int index = 0; index * SECTOR_BYTES < left.length; index++) {
      byte[] sector = index < durable.size() ? durable.get(index) : null;
      if (dirtySectors.containsKey(index)) {
        sector = cut.pick(sector, dirtySectors.get(index));
      }
      left.visible.add(sector == null ? cut.unwrittenSector() : sector);
    }
    resize(left.visible, left.length);
    left.durable.addAll(left.visible);
    left.durableLength = left.length;
    return left;
  }

  private void setLength(int newLength) {
    length = newLength;
    resize(visible, length);
    unsyncedLengths.add(new Unsynced<>(length));
  }

  /** Adds or drops sectors, and leaves zeros after the last byte. */
  private static void resize(List<byte[]> sectors, int length) {
    int count = (length + SECTOR_BYTES - 1) / SECTOR_BYTES;
    while (sectors.size() < count) {
      sectors.add(ZEROS);
    }
    sectors.subList(count, sectors.size()).clear();
    if (length % SECTOR_BYTES != 0) {
      byte[] last = sectors.get(count - 1).clone();
      Arrays.fill(last, length % SECTOR_BYTES, SECTOR_BYTES, (byte) 0);
      sectors.set(count - 1, last);
    }
  }
}
