package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import org.jspecify.annotations.Nullable;

/** Steps through the bytes of an {@link EntryBatch}, one entry at a time. */
final class PackedEntry {
  private final ByteReader batch;
  final byte[] bytes;
  int namesOffset;
  int namesSize;
  int valuesOffset;
  int valuesSize;

  /** The node last found to begin with these names, so that they are compared once per node. */
  @Nullable Node namesMatch;

  PackedEntry(ByteReader batch) {
    this.batch = batch;
    this.bytes = batch.array();
  }

  void next() {
    valuesSize = batch.skipSized();
    valuesOffset = batch.position() - valuesSize;
    int newNamesSize = batch.skipSized();
    if (newNamesSize > 0) {
      namesSize = newNamesSize;
      namesOffset = batch.position() - newNamesSize;
      namesMatch = null;
    }
  }

  /** Returns a window on a batch of one entry. */
  static Entry show(EntryId id, byte[] packed) {
    PackedEntry fields = new PackedEntry(new ByteReader(packed, 0, packed.length));
    fields.next();
    Entry entry = new Entry();
    entry.show(id.ms(), id.seq());
    entry.showFields(
        packed, fields.namesOffset, fields.namesSize, fields.valuesOffset, fields.valuesSize);
    return entry;
  }
}
