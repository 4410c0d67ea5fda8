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

  /** Tells whether these are its bytes. */
  public boolean is(byte[] other, int offset, int count) {
    if (count != bytes.length) {
      return false;
    }
    for (int i = 0; i < count; i++) {
      if (bytes[i] != other[offset + i]) {
        return false;
      }
    }
    return true;
  }

  public Name plus(Name suffix) {
    byte[] joined = Arrays.copyOf(bytes, bytes.length + suffix.bytes.length);
    System.arraycopy(suffix.bytes, 0, joined, bytes.length, suffix.bytes.length);
    return new Name(joined);
  }

  /** Returns at most this many of its first bytes, and no part of a UTF-8 character. */
  public Name cutTo(int maxBytes) {
    int end = Math.min(maxBytes, bytes.length);
    while (end > 0 && end < bytes.length && (bytes[end] & 0xC0) == 0x80) {
      end--;
    }
    return end == bytes.length ? this : copyOf(bytes, 0, end);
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
