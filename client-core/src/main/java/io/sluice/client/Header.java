package io.sluice.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A named value that travels with a message. Both are bytes; the arrays are not copied. */
public final class Header {
  private final byte[] name;
  private final byte[] value;

  private Header(byte[] name, byte[] value) {
    this.name = Objects.requireNonNull(name, "name");
    this.value = Objects.requireNonNull(value, "value");
  }

  public static Header of(String name, String value) {
    return of(name, value.getBytes(UTF_8));
  }

  public static Header of(String name, byte[] value) {
    return of(name.getBytes(UTF_8), value);
  }

  public static Header of(byte[] name, byte[] value) {
    return new Header(name, value);
  }

  /** Returns the name, read as UTF-8. */
  public String name() {
    return new String(name, UTF_8);
  }

  public byte[] nameBytes() {
    return name;
  }

  public byte[] value() {
    return value;
  }

  /** Returns the value, read as UTF-8. */
  public String valueAsString() {
    return new String(value, UTF_8);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Header header
        && Arrays.equals(name, header.name)
        && Arrays.equals(value, header.value);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(name) + Arrays.hashCode(value);
  }

  /** Leaves out the value, which may be a secret. */
  @Override
  public String toString() {
    return name() + " (" + value.length + " bytes)";
  }
}
