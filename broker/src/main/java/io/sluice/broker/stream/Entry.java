package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.Name;

/**
 * A window on one stored entry. It copies nothing, and moves on when the visit returns.
 *
 * <p>Call {@link #nextField} to step to each field, whose name and value are slices of {@link
 * #bytes}.
 */
public final class Entry {
  /** The name of the field that holds a message's key. */
  public static final Name KEY_FIELD = Name.of("key");

  private final ByteReader names = new ByteReader();
  private final ByteReader values = new ByteReader();
  private long ms;
  private long seq;
  private int namesStart;
  private int valuesStart;
  private int nameLength;
  private int valueLength;

  Entry() {}

  void show(long entryMs, long entrySeq) {
    ms = entryMs;
    seq = entrySeq;
  }

  void showFields(byte[] bytes, int namesOffset, int namesSize, int valuesOffset, int valuesSize) {
    names.wrap(bytes, namesOffset, namesSize);
    values.wrap(bytes, valuesOffset, valuesSize);
    namesStart = namesOffset;
    valuesStart = valuesOffset;
  }

  /** Goes back to before the first field. */
  public void rewind() {
    names.moveTo(namesStart);
    values.moveTo(valuesStart);
  }

  /** Goes to the first field of a name, and tells whether there is one. */
  public boolean findField(Name name) {
    rewind();
    while (nextField()) {
      if (isNamed(name)) {
        return true;
      }
    }
    return false;
  }

  /** Tells whether the field has this name. */
  public boolean isNamed(Name name) {
    return name.is(bytes(), nameOffset(), nameLength);
  }

  /** Returns a copy of the field's value. */
  public Name value() {
    return Name.copyOf(bytes(), valueOffset(), valueLength);
  }

  /** Returns the size of all the values. */
  public int valueBytes() {
    return values.position() + values.remaining() - valuesStart;
  }

  public long ms() {
    return ms;
  }

  public long seq() {
    return seq;
  }

  public EntryId id() {
    return new EntryId(ms, seq);
  }

  /** Counts the fields that {@link #nextField} has not reached yet. */
  public int fieldsLeft() {
    ByteReader rest = names.duplicate();
    int count = 0;
    for (; rest.hasRemaining(); count++) {
      rest.skipSized();
    }
    return count;
  }

  /** Steps to the next field, and tells whether there is one. */
  public boolean nextField() {
    if (!names.hasRemaining()) {
      return false;
    }
    nameLength = names.skipSized();
    valueLength = values.skipSized();
    return true;
  }

  /** Steps over all the fields, to check an entry that came from outside. */
  boolean hasOneValuePerName() {
    boolean any = false;
    while (nextField()) {
      any = true;
    }
    return any && !values.hasRemaining();
  }

  public byte[] bytes() {
    return values.array();
  }

  public int nameOffset() {
    return names.position() - nameLength;
  }

  public int nameLength() {
    return nameLength;
  }

  public int valueOffset() {
    return values.position() - valueLength;
  }

  public int valueLength() {
    return valueLength;
  }
}
