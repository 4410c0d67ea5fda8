package io.sluice.broker.bytes;

import java.util.Arrays;

/** A byte array that grows as it is written. */
public final class ByteWriter {
  private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 16;

  private byte[] bytes;
  private int length;

  public ByteWriter(int initialCapacity) {
    this(new byte[initialCapacity]);
  }

  /** Writes over an array from its start, for as long as that has room. */
  public ByteWriter(byte[] array) {
    bytes = array;
  }

  /** Returns the backing array, which the next write may replace. */
  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  /** Forgets everything after the first {@code newLength} bytes. */
  public void truncate(int newLength) {
    length = newLength;
  }

  /** Empties the writer, and gives up an array that has outgrown {@code keptCapacity}. */
  public void reset(int keptCapacity) {
    length = 0;
    if (bytes.length > keptCapacity) {
      bytes = new byte[0];
    }
  }

  public void writeByte(int value) {
    makeRoom(1);
    bytes[length++] = (byte) value;
  }

  public void writeVarint(long value) {
    makeRoom(Varints.MAX_BYTES);
    length = Varints.put(bytes, length, value);
  }

  public void writeBytes(byte[] source) {
    writeBytes(source, 0, source.length);
  }

  public void writeBytes(byte[] source, int offset, int count) {
    makeRoom(count);
    System.arraycopy(source, offset, bytes, length, count);
    length += count;
  }

  /** Writes the count, then the bytes. */
  public void writeSized(byte[] source, int offset, int count) {
    writeVarint(count);
    writeBytes(source, offset, count);
  }

  /** Begins a section whose size is not yet known. Pass the result to {@link #endSized}. */
  public int beginSized() {
    writeByte(0);
    return length;
  }

  /** Puts the section's size in front of it, as {@link #writeSized} would have. */
  public void endSized(int start) {
    int size = length - start;
    if (size >= 0x80) {
      openGap(start, Varints.size(size) - 1);
    }
    Varints.put(bytes, start - 1, size);
  }

  /** As {@link #beginSized}, but it leaves two bytes, so that a longer section need not move. */
  public int beginWideSized() {
    return advance(2) + 2;
  }

  /** A size that would fit in one byte still takes both, which any reader of varints accepts. */
  public void endWideSized(int start) {
    int size = length - start;
    bytes[start - 2] = (byte) (size | 0x80);
    if (size >= 1 << 14) {
      openGap(start, Varints.size(size) - 2);
    }
    Varints.put(bytes, start - 1, size >>> 7);
  }

  /** Moves everything from the offset on by {@code count} bytes, for the caller to fill. */
  public void openGap(int offset, int count) {
    makeRoom(count);
    System.arraycopy(bytes, offset, bytes, offset + count, length - offset);
    length += count;
  }

  /** Adds {@code count} bytes for the caller to fill, and returns the offset of the first. */
  public int advance(int count) {
    makeRoom(count);
    length += count;
    return length - count;
  }

  /** Returns a reader of what has been written so far. */
  public ByteReader reader() {
    return new ByteReader(bytes, 0, length);
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, length);
  }

  private void makeRoom(int count) {
    if (count > bytes.length - length) {
      int doubled = (int) Math.min(2L * bytes.length, MAX_ARRAY_BYTES);
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(length, count), doubled));
    }
  }
}
