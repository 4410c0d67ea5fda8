package io.sluice.broker.parity;

import java.util.Comparator;

/** Entry IDs as text. */
final class Ids {
  /** A time in the year 2255. In a stream that has reached it, {@code *} ignores the clock. */
  static final long FUTURE_MS = 9_000_000_000_000L;

  static final String MAX_PART = "18446744073709551615";
  static final String MAX = MAX_PART + "-" + MAX_PART;

  /** For IDs as a server writes them. */
  static final Comparator<String> ORDER =
      Comparator.<String, Long>comparing(Ids::ms, Long::compareUnsigned)
          .thenComparing(Ids::sequence, Long::compareUnsigned);

  private Ids() {}

  static long ms(String id) {
    return Long.parseUnsignedLong(id, 0, id.indexOf('-'), 10);
  }

  static long sequence(String id) {
    return Long.parseUnsignedLong(id, id.indexOf('-') + 1, id.length(), 10);
  }
}
