package io.sluice.broker.resp;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes unsigned 64-bit numbers as decimal digits, in place. */
final class Decimals {
  static final int MAX_DIGITS = 20;

  /** This many digits cannot overflow. */
  private static final int SAFE_DIGITS = 19;

  private static final Pattern UNUSUAL = Pattern.compile("\\s*(?:\\+?([0-9]+)|-0+)");

  private Decimals() {}

  /** Reads the number between two offsets, or refuses with the given error. */
  static long parse(byte[] bytes, int from, int to, String error) {
    if (from == to || to - from > SAFE_DIGITS) {
      return parseUnusual(bytes, from, to, error);
    }
    long value = 0;
    for (int i = from; i < to; i++) {
      int digit = bytes[i] - '0';
      if (digit < 0 || digit > 9) {
        return parseUnusual(bytes, from, to, error);
      }
      value = value * 10 + digit;
    }
    return value;
  }

  /** Like Redis, this takes leading spaces, a plus sign and -0, and stops at a zero byte. */
  private static long parseUnusual(byte[] bytes, int from, int to, String error) {
    Matcher number = UNUSUAL.matcher(RespError.quote(bytes, from, to - from));
    if (!number.matches()) {
      throw new RespError(error);
    }
    try {
      return number.group(1) == null ? 0 : Long.parseUnsignedLong(number.group(1));
    } catch (NumberFormatException tooLarge) {
      throw new RespError(error);
    }
  }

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
