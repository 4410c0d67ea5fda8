package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * Makes users' text safe for a terminal. Whatever could move the cursor, start a line or reorder
 * one, and whatever is not UTF-8, is written as {@code \xNN} for each byte.
 */
final class Printable {
  private static final HexFormat ESCAPED = HexFormat.of().withPrefix("\\x");
  private static final int ZERO_WIDTH_NON_JOINER = 0x200C;
  private static final int ZERO_WIDTH_JOINER = 0x200D;

  private Printable() {}

  static String of(String text) {
    return of(text.getBytes(UTF_8));
  }

  static boolean isPlainAscii(byte[] bytes) {
    for (byte each : bytes) {
      if (each < ' ' || each > '~') {
        return false;
      }
    }
    return true;
  }

  static boolean isUtf8(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return text.indexOf('\uFFFD') < 0 || Arrays.equals(text.getBytes(UTF_8), bytes);
  }

  static String of(byte[] bytes) {
    if (isPlainAscii(bytes)) {
      return new String(bytes, UTF_8);
    }
    StringBuilder safe = new StringBuilder(bytes.length);
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer decoded = CharBuffer.allocate(bytes.length);
    while (in.hasRemaining()) {
      boolean malformed = decoder.decode(in, decoded.clear(), true).isError();
      decoded.flip().codePoints().forEach(character -> append(safe, character));
      if (malformed) {
        safe.append(ESCAPED.formatHex(new byte[] {in.get()}));
      }
    }
    return safe.toString();
  }

  /** The same, but what is over {@code maxCharacters} is cut and marked with dots. */
  static String shortened(byte[] bytes, int maxCharacters) {
    // A character takes up to four bytes, so this is enough to tell whether there are too many.
    String safe = of(Arrays.copyOf(bytes, Math.min(bytes.length, 4 * (maxCharacters + 1))));
    return safe.codePointCount(0, safe.length()) <= maxCharacters
        ? safe
        : safe.substring(0, safe.offsetByCodePoints(0, maxCharacters)) + "...";
  }

  private static void append(StringBuilder safe, int character) {
    if (isUnsafe(character)) {
      safe.append(ESCAPED.formatHex(Character.toString(character).getBytes(UTF_8)));
    } else {
      safe.appendCodePoint(character);
    }
  }

  static boolean isUnsafe(int character) {
    return switch (Character.getType(character)) {
      case Character.CONTROL, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR -> true;
      // The joiners are part of ordinary words in some scripts.
      case Character.FORMAT -> character != ZERO_WIDTH_JOINER && character != ZERO_WIDTH_NON_JOINER;
      default -> false;
    };
  }
}
