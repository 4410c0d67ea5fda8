package io.sluice.broker.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.Name;
import io.sluice.protocol.Limits;
import java.util.Arrays;

/** One command's arguments, as slices of the input buffer. The command's name is argument 0. */
final class Arguments {
  private static final int KEPT_ARGUMENTS = 4096;
  private static final int MAX_QUOTED_BYTES = 128;
  private static final byte[] NOTHING = {};

  /** Each argument's offset from the command's start, and its length. */
  private int[] slices = new int[16];

  private int count;
  private byte[] bytes = NOTHING;
  private int base;

  void clear() {
    count = 0;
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

  static int upperCase(byte b) {
    return b >= 'a' && b <= 'z' ? b - ('a' - 'A') : b;
  }

  Name name(int index) {
    if (length(index) > Limits.MAX_NAME_BYTES) {
      throw new RespError(
          "ERR a key, group or consumer name may take at most " + Limits.MAX_NAME_BYTES + " bytes");
    }
    return Name.copyOf(bytes, offset(index), length(index));
  }

  /** Returns the start of an argument, to quote in an error. */
  String quote(int index) {
    return new String(bytes, offset(index), Math.min(length(index), MAX_QUOTED_BYTES), UTF_8);
  }

  long integer(int index) {
    return integer(index, "ERR value is not an integer or out of range");
  }

  /** Reads a signed 64-bit number. As in Redis, only its shortest spelling counts. */
  long integer(int index, String error) {
    String text = quote(index);
    try {
      long value = Long.parseLong(text);
      if (Long.toString(value).equals(text)) {
        return value;
      }
    } catch (NumberFormatException e) {
      throw new RespError(error);
    }
    throw new RespError(error);
  }
}
