package io.sluice.broker.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sluice.broker.bytes.Name;
import io.sluice.protocol.Limits;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** One command's arguments, as slices of the input buffer. The command's name is argument 0. */
final class Arguments {
  /** The most keys that a client may wait on or watch. */
  static final int MAX_KEYS = 65_536;

  /** How much Redis quotes of a command or subcommand that it does not know. */
  static final int BRIEF_QUOTE_BYTES = 128;

  static final String NOT_AN_INTEGER = "ERR value is not an integer or out of range";

  private static final int KEPT_ARGUMENTS = 64;
  private static final byte[] NOTHING = {};

  /** Each argument's offset from the command's start, and its length. */
  private int[] slices = new int[16];

  private int count;
  private byte[] bytes = NOTHING;
  private int base;

  void clear() {
    count = 0;
  }

  /** Lets go of the input, and of the room that a long command needed. */
  void release() {
    bytes = NOTHING;
    if (slices.length > 2 * KEPT_ARGUMENTS) {
      slices = new int[16];
    }
  }

  void add(int offset, int length) {
    if (2 * count == slices.length) {
      slices = Arrays.copyOf(slices, 2 * slices.length);
    }
    slices[2 * count] = offset;
    slices[2 * count++ + 1] = length;
  }

  void locate(byte[] input, int commandStart) {
    bytes = input;
    base = commandStart;
  }

  /** Returns the arguments from one on, in memory of their own. */
  Arguments copyFrom(int first) {
    Arguments copy = new Arguments();
    for (int i = first; i < count; i++) {
      copy.add(offset(i) - offset(first), length(i));
    }
    copy.bytes = Arrays.copyOfRange(bytes, offset(first), offset(count - 1) + length(count - 1));
    return copy;
  }

  /** Returns the size of the arguments together, with the few bytes between them. */
  int spanBytes() {
    return offset(count - 1) + length(count - 1) - offset(0);
  }

  /** Returns the memory that the index of the arguments takes. */
  long indexBytes() {
    return (long) Integer.BYTES * slices.length;
  }

  int count() {
    return count;
  }

  byte[] bytes() {
    return bytes;
  }

  int offset(int index) {
    return base + slices[2 * index];
  }

  int length(int index) {
    return slices[2 * index + 1];
  }

  /** Tells whether the argument is this upper-case word, in any case. */
  boolean is(int index, String word) {
    if (length(index) != word.length()) {
      return false;
    }
    int offset = offset(index);
    for (int i = 0; i < word.length(); i++) {
      if (upperCase(bytes[offset + i]) != word.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  /** The same, and that at least this many arguments follow it. */
  boolean isOption(int index, String word, int values) {
    return index + values < count && is(index, word);
  }

  static int upperCase(int b) {
    return b >= 'a' && b <= 'z' ? b - ('a' - 'A') : b;
  }

  /** Refuses arguments, from one index up to another, that would be too long as names. */
  void checkNameSizes(int first, int end) {
    for (int i = first; i < end; i++) {
      if (length(i) > Limits.MAX_NAME_BYTES) {
        throw RespError.overLimit(
            "ERR a key, name or pattern may take at most " + Limits.MAX_NAME_BYTES + " bytes");
      }
    }
  }

  Name name(int index) {
    checkNameSizes(index, index + 1);
    return Name.copyOf(bytes, offset(index), length(index));
  }

  List<Name> namesFrom(int first) {
    return IntStream.range(first, count).mapToObj(this::name).toList();
  }

  /** Returns an argument within the limit on names, with a character for each byte. */
  String text(int index) {
    return new String(name(index).toByteArray(), ISO_8859_1);
  }

  /** Returns the start of an argument, to quote in an error. */
  String quote(int index) {
    return quote(index, Limits.MAX_NAME_BYTES);
  }

  String quote(int index, int maxBytes) {
    return RespError.quote(bytes, offset(index), Math.min(length(index), maxBytes));
  }

  /** Returns the start of an argument in upper case, to switch on. */
  String keyword(int index) {
    return quote(index).toUpperCase(Locale.ROOT);
  }

  long integer(int index) {
    return integer(index, NOT_AN_INTEGER);
  }

  /** Reads a signed 64-bit number. As in Redis, only its shortest spelling counts. */
  long integer(int index, String error) {
    int at = offset(index);
    int end = at + length(index);
    boolean negative = at < end && bytes[at] == '-';
    at += negative ? 1 : 0;
    if (at == end || (bytes[at] == '0' && length(index) > 1)) {
      throw new RespError(error);
    }
    // Counting downward reaches the lowest number, which has no positive twin.
    long value = 0;
    for (; at < end; at++) {
      int digit = bytes[at] - '0';
      if (digit < 0 || digit > 9 || value < (Long.MIN_VALUE + digit) / 10) {
        throw new RespError(error);
      }
      value = value * 10 - digit;
    }
    if (!negative && value == Long.MIN_VALUE) {
      throw new RespError(error);
    }
    return negative ? value : -value;
  }

  long unsigned(int index, String error) {
    return Decimals.parse(bytes, offset(index), offset(index) + length(index), error);
  }

  /** Reads a number that is at least 1, with one error for all that can be wrong. */
  long positive(int index, String error) {
    return positive(index, Long.MAX_VALUE, error);
  }

  long positive(int index, long max, String error) {
    long value = integer(index, error);
    if (value < 1 || value > max) {
      throw new RespError(error);
    }
    return value;
  }

  int database(int index) {
    long value = integer(index);
    if (value != (int) value) {
      throw new RespError(
          "ERR value is out of range, value must between -2147483648 and 2147483647");
    }
    if (value < 0 || value >= Limits.DATABASES) {
      throw new RespError("ERR DB index is out of range");
    }
    return (int) value;
  }

  /** Reads how long to block, where 0 is for ever. */
  long timeoutMs(int index, long nowMs) {
    long timeoutMs = integer(index, "ERR timeout is not an integer or out of range");
    if (timeoutMs < 0) {
      throw new RespError("ERR timeout is negative");
    }
    if (timeoutMs > Long.MAX_VALUE - nowMs) {
      throw new RespError("ERR timeout is out of range");
    }
    return timeoutMs;
  }
}
