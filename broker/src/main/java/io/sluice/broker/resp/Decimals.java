package io.sluice.broker.resp;

/** Writes unsigned numbers as decimal digits, straight into a reply. */
final class Decimals {
  static final int MAX_DIGITS = 20;

  private Decimals() {}

  static int digitsOf(long unsigned) {
    if (unsigned < 0) {
      return Long.toUnsignedString(unsigned).length();
    }
    int digits = 1;
    for (long bound = 10; digits < MAX_DIGITS - 1 && unsigned >= bound; bound *= 10) {
      digits++;
    }
    return digits;
  }

  /** Writes the number at the offset, and returns the offset after it. */
  static int put(byte[] bytes, int offset, long unsigned) {
    if (unsigned >= 0 && unsigned < 10) {
      bytes[offset] = (byte) ('0' + unsigned);
      return offset + 1;
    }
    int end = offset + digitsOf(unsigned);
    long value = unsigned;
    for (int at = end - 1; at >= offset; at--) {
      long rest = value < 0 ? Long.divideUnsigned(value, 10) : value / 10;
      bytes[at] = (byte) ('0' + (value - rest * 10));
      value = rest;
    }
    return end;
  }
}
