package io.sluice.broker.topic;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.bytes.Varints;
import io.sluice.broker.stream.EntryId;
import java.util.ArrayList;
import java.util.List;

/**
 * The IDs that a batch's messages got. It is remembered for retries, so it is kept small.
 *
 * @param first the first message's ID
 * @param spread empty if all follow that one in partition 0. Otherwise {@link Builder} wrote it
 */
public record Placement(EntryId first, int count, Name spread) {
  /** The place of delayed messages. Partition n is place n + 1. */
  static final int DELAYED = 0;

  /** Receives the ranges of consecutive IDs, in the order of the messages. */
  @FunctionalInterface
  public interface Ranges {
    void add(int partition, EntryId first, int count, boolean duplicate, boolean delayed);
  }

  static Placement of(int partition, EntryId first, int count) {
    if (partition == 0) {
      return new Placement(first, count, Name.EMPTY);
    }
    Builder builder = new Builder();
    builder.add(builder.source(partition + 1, first, false), count);
    return builder.build();
  }

  public void forEachRange(Ranges ranges) {
    if (spread.length() == 0) {
      ranges.add(0, first, count, false, false);
      return;
    }
    ByteReader in = new ByteReader(spread.toByteArray(), 0, spread.length());
    int[] kinds = new int[in.readInt(spread.length())];
    EntryId[] next = new EntryId[kinds.length];
    for (int i = 0; i < kinds.length; i++) {
      kinds[i] = in.readInt(Integer.MAX_VALUE);
      next[i] = EntryId.readFrom(in);
    }
    while (in.hasRemaining()) {
      int source = in.readInt(kinds.length - 1);
      int length = in.readInt(count);
      int place = kinds[source] >>> 1;
      ranges.add(
          Math.max(0, place - 1), next[source], length, (kinds[source] & 1) != 0, place == DELAYED);
      next[source] = next[source].plus(length);
    }
  }

  static Placement readFrom(ByteReader in) {
    EntryId first = EntryId.readFrom(in);
    int count = in.readInt(Integer.MAX_VALUE);
    return count > 0
        ? new Placement(first, count, Name.EMPTY)
        : new Placement(first, in.readInt(Integer.MAX_VALUE), Name.readFrom(in));
  }

  void writeTo(ByteWriter out) {
    first.writeTo(out);
    if (spread.length() == 0) {
      out.writeVarint(count);
    } else {
      out.writeVarint(0);
      out.writeVarint(count);
      spread.writeTo(out);
    }
  }

  /** Writes the sources of consecutive IDs, and then which source each stretch of messages has. */
  static final class Builder {
    private final ByteWriter sources = new ByteWriter(32);
    private final ByteWriter stretches = new ByteWriter(32);
    private final List<EntryId> firstIds = new ArrayList<>();
    private EntryId first = EntryId.MIN;
    private int count;
    private int source;
    private int length;

    /** Returns the number of a new source. */
    int source(int place, EntryId firstId, boolean duplicate) {
      sources.writeVarint(2L * place + (duplicate ? 1 : 0));
      firstId.writeTo(sources);
      firstIds.add(firstId);
      return firstIds.size() - 1;
    }

    void add(int nextSource, int messages) {
      if (nextSource != source) {
        endStretch();
      }
      first = count == 0 ? firstIds.get(nextSource) : first;
      source = nextSource;
      length += messages;
      count += messages;
    }

    Placement build() {
      endStretch();
      ByteWriter out = new ByteWriter(Varints.MAX_BYTES + sources.length() + stretches.length());
      out.writeVarint(firstIds.size());
      out.writeBytes(sources.array(), 0, sources.length());
      out.writeBytes(stretches.array(), 0, stretches.length());
      return new Placement(first, count, Name.copyOf(out.array(), 0, out.length()));
    }

    private void endStretch() {
      if (length > 0) {
        stretches.writeVarint(source);
        stretches.writeVarint(length);
        length = 0;
      }
    }
  }
}
