package io.sluice.broker.stream;

import io.sluice.broker.bytes.Name;

/** What compaction needs to know of one entry. It copies nothing, and is reused for the next. */
final class KeyedEntry {
  private static final Name TOMBSTONE = Name.of("sluice-tombstone");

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
      if (!keyed && entry.isNamed(Entry.KEY_FIELD)) {
        keyed = true;
        keyOffset = entry.valueOffset();
        keyLength = entry.valueLength();
      }
      tombstone |= entry.isNamed(TOMBSTONE);
    }
    return keyed;
  }
}
