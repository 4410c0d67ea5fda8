package io.sluice.broker.bytes;

import java.util.Arrays;

/** Reads what a {@link ByteWriter} wrote. Reading past the end throws {@link MalformedBytes}. */
public final class ByteReader {
  private byte[] bytes;
  private int position;
  private int end;

  public ByteReader() {
    this(new byte[0], 0, 0);
  }

  public ByteReader(byte[] bytes, int offset, int count) {
    this.bytes = bytes;
    this.position = offset;
    this.end = offset + count;
  }

  /** Turns to other bytes, so that one reader can serve a whole batch. */
  public void wrap(byte[] newBytes, int offset, int count) {
    bytes = newBytes;
    position = offset;
    end = offset + count;
  }

  public byte[] array() {
    return bytes;
  }

  /** Returns the offset in {@link #array} of the next byte. */
  public int position() {
    return position;
  }

  /** Goes back to an earlier {@link #position}. */
  public void moveTo(int earlier) {
    position = earlier;
  }

  public int remaining() {
    return end - position;
  }

  public boolean hasRemaining() {
    return position < end;
  }

  /** Returns a reader of the same bytes that moves by itself. */
  public ByteReader duplicate() {
    return new ByteReader(bytes, position, remaining());
  }

  public int readByte() {
    if (position >= end) {
      throw new MalformedBytes("it ends too soon");
    }
    return bytes[position++] & 0xFF;
  }

  public long readVarint() {
    int first = readByte();
    return first < 0x80 ? first : readLongVarint(first);
  }

  private long readLongVarint(int first) {
    long value = first & 0x7F;
    for (int shift = 7; shift < Long.SIZE; shift += 7) {
      int next = readByte();
      if (shift == Long.SIZE - 1 && next > 1) {
        break;
      }
      value |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new MalformedBytes("a number is too long");
  }

  /** Reads a number from 0 to {@code max}. */
  public int readInt(int max) {
    long value = readVarint();
    if (value < 0 || value > max) {
      throw new MalformedBytes("a number is out of range");
    }
    return (int) value;
  }

  /** Reads a size, and returns a copy of that many bytes. */
  public byte[] readSized() {
    int size = skipSized();
    return Arrays.copyOfRange(bytes, position - size, position);
  }

  /** Reads a size, and steps over that many bytes, which then end at {@link #position}. */
  public int skipSized() {
    long size = readVarint();
    if (size < 0 || size > end - position) {
      throw new MalformedBytes("a size reaches past the end");
    }
    position += (int) size;
    return (int) size;
  }
}
