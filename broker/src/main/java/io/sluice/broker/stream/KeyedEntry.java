package io.sluice.broker.stream;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;

/** What compaction needs to know of one entry. It copies nothing, and is reused for the next. */
final class KeyedEntry {
  private static final byte[] KEY = "key".getBytes(US_ASCII);
  private static final byte[] TOMBSTONE = "sluice-tombstone".getBytes(US_ASCII);

  private final Entry window = new Entry();
  byte[] bytes = new byte[0];
  long ms;
  long seq;
  int keyOffset;
  int keyLength;
  boolean tombstone;

  /** Reads the scanner's entry, and tells whether it has a key. */
  boolean readFrom(NodeScanner scanner) {
    Entry entry = scanner.show(window);
    bytes = entry.bytes();
    ms = entry.ms();
    seq = entry.seq();
    tombstone = false;
    boolean keyed = false;
    while (entry.nextField()) {
      if (!keyed && isNamed(KEY)) {
        keyed = true;
        keyOffset = entry.valueOffset();
        keyLength = entry.valueLength();
      }
      tombstone |= isNamed(TOMBSTONE);
    }
    return keyed;
  }

  private boolean isNamed(byte[] name) {
    int start = window.nameOffset();
    return window.nameLength() == name.length
        && Arrays.equals(bytes, start, start + name.length, name, 0, name.length);
  }
}
