package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;

/**
 * Entries on their way into a stream, with no IDs yet. A port fills one straight from its input
 * buffer and reuses it, so no object is made per entry.
 *
 * <p>Each entry is a sized block of sized values, then a sized block of sized names. An empty block
 * of names repeats the previous entry's. The journal stores these bytes as they are.
 */
public final class EntryBatch {
  private static final int KEPT_BYTES = 8 << 20;

  private final ByteWriter packed = new ByteWriter(256);
  private final ByteWriter names = new ByteWriter(64);
  private int count;
  private int valuesStart;
  private int previousNamesStart;
  private int previousNamesEnd;
  private int fieldCount;
  private long fieldBytes;

  /** The size of the names of the last entry that was given any. */
  private long nameBytes;

  private int mostFields;
  private long mostFieldBytes;

  public void clear() {
    packed.reset(KEPT_BYTES);
    count = 0;
    previousNamesStart = 0;
    previousNamesEnd = 0;
    mostFields = 0;
    mostFieldBytes = 0;
  }

  public void beginEntry() {
    names.reset(KEPT_BYTES);
    fieldCount = 0;
    fieldBytes = 0;
    valuesStart = packed.beginSized();
  }

  public void addField(
      byte[] name, int nameOffset, int nameLength, byte[] value, int valueOffset, int valueLength) {
    names.writeSized(name, nameOffset, nameLength);
    packed.writeSized(value, valueOffset, valueLength);
    nameBytes = (fieldCount++ == 0 ? 0 : nameBytes) + nameLength;
    fieldBytes += (long) nameLength + valueLength;
  }

  public void addField(Name name, Name value) {
    addField(name.toByteArray(), 0, name.length(), value.toByteArray(), 0, value.length());
  }

  /** Adds the fields that {@link Entry#nextField} has not reached yet. */
  public void addRestOf(Entry entry) {
    while (entry.nextField()) {
      addField(
          entry.bytes(),
          entry.nameOffset(),
          entry.nameLength(),
          entry.bytes(),
          entry.valueOffset(),
          entry.valueLength());
    }
  }

  /** Adds an entry of just those fields. */
  public void addEntryFrom(Entry entry) {
    beginEntry();
    addRestOf(entry);
    endEntry();
  }

  /** Shows each entry, with its index. */
  public void forEach(ObjIntConsumer<Entry> action) {
    PackedEntry entries = new PackedEntry(packed());
    Entry window = new Entry();
    for (int i = 0; i < count; i++) {
      entries.next();
      window.showFields(
          entries.bytes,
          entries.namesOffset,
          entries.namesSize,
          entries.valuesOffset,
          entries.valuesSize);
      action.accept(window, i);
    }
  }

  /**
   * Adds a value to an entry that has the names of the one before, and ends in {@link
   * #endLikePrevious}.
   */
  public void addValue(byte[] value, int offset, int length) {
    packed.writeSized(value, offset, length);
    fieldBytes += length;
  }

  public void endLikePrevious() {
    packed.endSized(valuesStart);
    packed.writeByte(0);
    mostFieldBytes = Math.max(mostFieldBytes, fieldBytes + nameBytes);
    count++;
  }

  public void endEntry() {
    if (fieldCount == 0) {
      throw new IllegalStateException("An entry needs a field");
    }
    packed.endSized(valuesStart);
    if (Arrays.equals(
        names.array(), 0, names.length(), packed.array(), previousNamesStart, previousNamesEnd)) {
      packed.writeByte(0);
    } else {
      packed.writeSized(names.array(), 0, names.length());
      previousNamesEnd = packed.length();
      previousNamesStart = previousNamesEnd - names.length();
    }
    mostFields = Math.max(mostFields, fieldCount);
    mostFieldBytes = Math.max(mostFieldBytes, fieldBytes);
    count++;
  }

  public int count() {
    return count;
  }

  public int packedBytes() {
    return packed.length();
  }

  /** Returns the number of fields in the entry that has the most. */
  public int mostFields() {
    return mostFields;
  }

  /** Returns the bytes of names and values in the largest entry. */
  public long mostFieldBytes() {
    return mostFieldBytes;
  }

  /** Returns a copy of what {@link #packed} reads. */
  public byte[] toByteArray() {
    return packed.toByteArray();
  }

  /** Returns the entries, for {@link Stream#append}. */
  public ByteReader packed() {
    return packed.reader();
  }
}
