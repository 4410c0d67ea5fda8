package io.sluice.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.protocol.Limits;
import java.time.Duration;

/** Checks of arguments. A bad one is the caller's bug, and throws before anything is sent. */
public final class Checks {
  private Checks() {}

  public static String topic(String name) {
    return name("topic", name);
  }

  public static String group(String name) {
    return name("group", name);
  }

  public static String name(String kind, String name) {
    int bytes = name.getBytes(UTF_8).length;
    if (bytes == 0 || bytes > Limits.MAX_NAME_BYTES) {
      throw new IllegalArgumentException(
          "A %s name must be 1 to %d bytes, and this is %d."
              .formatted(kind, Limits.MAX_NAME_BYTES, bytes));
    }
    return name;
  }

  public static int range(String what, int value, int min, int max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          "%s must be from %d to %d, and is %d.".formatted(what, min, max, value));
    }
    return value;
  }

  public static long millis(String what, Duration value, long minMs, long maxMs) {
    Duration min = Duration.ofMillis(minMs);
    Duration max = Duration.ofMillis(maxMs);
    if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
      throw new IllegalArgumentException(
          "%s must be from %s to %s, and is %s.".formatted(what, min, max, value));
    }
    return value.toMillis();
  }
}
