package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/** An entry's place in its stream. Both halves are unsigned. */
public record EntryId(long ms, long seq) implements Comparable<EntryId> {
  /** The highest value of either half. */
  public static final long MAX_HALF = -1L;

  public static final EntryId MIN = new EntryId(0, 0);
  public static final EntryId MAX = new EntryId(MAX_HALF, MAX_HALF);

  public static int compare(long ms, long seq, long otherMs, long otherSeq) {
    return ms == otherMs ? Long.compareUnsigned(seq, otherSeq) : Long.compareUnsigned(ms, otherMs);
  }

  /** Tells whether {@code count} sequence numbers, one or more, fit from {@code seq} on. */
  public static boolean hasRoom(long seq, int count) {
    return Long.compareUnsigned(seq, MAX_HALF - (count - 1)) <= 0;
  }

  public static EntryId readFrom(ByteReader in) {
    return new EntryId(in.readVarint(), in.readVarint());
  }

  public void writeTo(ByteWriter out) {
    out.writeVarint(ms);
    out.writeVarint(seq);
  }

  @Override
  public int compareTo(EntryId other) {
    return compare(ms, seq, other.ms, other.seq);
  }

  public static EntryId max(EntryId one, EntryId other) {
    return one.isAfter(other) ? one : other;
  }

  public static EntryId min(EntryId one, EntryId other) {
    return one.isAfter(other) ? other : one;
  }

  public boolean isAfter(EntryId other) {
    return compareTo(other) > 0;
  }

  /** Returns the ID that is {@code count} further on within the same millisecond. */
  public EntryId plus(int count) {
    return new EntryId(ms, seq + count);
  }

  /** Returns the next higher ID, or null after {@link #MAX}. */
  public @Nullable EntryId next() {
    if (seq != MAX_HALF) {
      return new EntryId(ms, seq + 1);
    }
    return ms == MAX_HALF ? null : new EntryId(ms + 1, 0);
  }

  /** Returns the next lower ID, or null before {@link #MIN}. */
  public @Nullable EntryId previous() {
    if (seq != 0) {
      return new EntryId(ms, seq - 1);
    }
    return ms == 0 ? null : new EntryId(ms - 1, MAX_HALF);
  }

  /** A record's own goes through method handles, which are slow until they are fully compiled. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EntryId id && ms == id.ms && seq == id.seq;
  }

  @Override
  public int hashCode() {
    return 31 * Long.hashCode(ms) + Long.hashCode(seq);
  }

  @Override
  public String toString() {
    return Long.toUnsignedString(ms) + "-" + Long.toUnsignedString(seq);
  }
}
