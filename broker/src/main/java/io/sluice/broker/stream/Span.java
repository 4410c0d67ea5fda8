package io.sluice.broker.stream;

/** Neighbouring entries of a stream, described well enough to find and count them unopened. */
abstract sealed class Span permits Node, Block {
  final long firstMs;
  final long firstSeq;
  long lastMs;
  long lastSeq;
  int live;

  /** The packed size of its entries, with the deleted ones that share a node with a live one. */
  int size;

  /** A running count of live entries, kept by {@link SpanList}. */
  long liveBefore;

  Span(long firstMs, long firstSeq) {
    this.firstMs = firstMs;
    this.firstSeq = firstSeq;
    this.lastMs = firstMs;
    this.lastSeq = firstSeq;
  }

  final EntryId firstId() {
    return new EntryId(firstMs, firstSeq);
  }

  final EntryId lastId() {
    return new EntryId(lastMs, lastSeq);
  }

  final void setLastId(EntryId id) {
    lastMs = id.ms();
    lastSeq = id.seq();
  }

  final boolean startsAfter(EntryId id) {
    return EntryId.compare(firstMs, firstSeq, id.ms(), id.seq()) > 0;
  }

  final boolean endsBefore(EntryId id) {
    return EntryId.compare(lastMs, lastSeq, id.ms(), id.seq()) < 0;
  }

  /** Counts the live entries above an ID that is at or after the first, and before the last. */
  abstract long countAfter(EntryId id);

  abstract int memoryBytes();
}
