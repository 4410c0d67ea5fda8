package io.sluice.broker.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The name of a stream, group, consumer or producer: any bytes, ordered as unsigned. */
public final class Name implements Comparable<Name> {
  public static final Name EMPTY = new Name(new byte[0]);

  private final byte[] bytes;
  private final int hash;

  private Name(byte[] bytes) {
    this.bytes = bytes;
    this.hash = Arrays.hashCode(bytes);
  }

  public static Name of(String text) {
    return new Name(text.getBytes(UTF_8));
  }

  public static Name copyOf(byte[] source, int offset, int count) {
    return new Name(Arrays.copyOfRange(source, offset, offset + count));
  }

  public static Name readFrom(ByteReader in) {
    return new Name(in.readSized());
  }

  public void writeTo(ByteWriter out) {
    out.writeSized(bytes, 0, bytes.length);
  }

  public int length() {
    return bytes.length;
  }

  public byte[] toByteArray() {
    return bytes.clone();
  }

  @Override
  public int compareTo(Name other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Name name && Arrays.equals(bytes, name.bytes);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  /**
   * Returns the name as text, and different names as different texts, since two series with one
   * label would break a scrape. A name that is not UTF-8, or that holds {@code \x}, is escaped.
   */
  @Override
  public String toString() {
    String text = new String(bytes, UTF_8);
    if (Arrays.equals(text.getBytes(UTF_8), bytes) && !text.contains("\\x")) {
      return text;
    }
    StringBuilder escaped = new StringBuilder();
    for (byte b : bytes) {
      if (b >= ' ' && b <= '~' && b != '\\') {
        escaped.append((char) b);
      } else {
        escaped.append("\\x").append(HexFormat.of().toHexDigits(b));
      }
    }
    return escaped.toString();
  }
}
