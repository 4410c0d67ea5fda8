package io.sluice.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** UTF-8 that refuses what {@link String}'s own methods would silently replace. */
public final class Utf8 {
  private static final char REPLACEMENT = 0xFFFD;

  private Utf8() {}

  public static byte[] encode(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        if (!Character.isSupplementaryCodePoint(text.codePointAt(i))) {
          throw new IllegalArgumentException(
              "The text has half a surrogate pair at index " + i + ", which UTF-8 cannot hold.");
        }
        i++;
      }
    }
    return text.getBytes(UTF_8);
  }

  public static String decode(byte[] bytes) throws CharacterCodingException {
    // The lenient way is much faster, and leaves this character wherever it had to guess.
    String text = new String(bytes, UTF_8);
    return text.indexOf(REPLACEMENT) < 0
        ? text
        : UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
  }

  /** Undoes percent-encoding, in which a plus is itself. The error for a bad escape quotes it. */
  public static String percentDecode(String escaped) {
    return URLDecoder.decode(escaped.replace("+", "%2B"), UTF_8);
  }
}
