package io.sluice.broker.bytes;

/** Unsigned integers at seven bits a byte, low bits first, as in Protobuf. */
public final class Varints {
  public static final int MAX_BYTES = 10;

  private Varints() {}

  public static int size(long value) {
    return (70 - Long.numberOfLeadingZeros(value | 1)) / 7;
  }

  /** Writes the value at the offset, and returns the offset after it. */
  public static int put(byte[] bytes, int offset, long value) {
    // Nearly all are lengths of one byte, so that case is kept small enough to inline.
    if ((value & ~0x7FL) == 0) {
      bytes[offset] = (byte) value;
      return offset + 1;
    }
    return putLong(bytes, offset, value);
  }

  private static int putLong(byte[] bytes, int offset, long value) {
    while ((value & ~0x7FL) != 0) {
      bytes[offset++] = (byte) (value | 0x80);
      value >>>= 7;
    }
    bytes[offset] = (byte) value;
    return offset + 1;
  }
}
