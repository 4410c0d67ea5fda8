package io.sluice.broker.stream;

import io.sluice.broker.stream.Timetable.Chunk;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the chunks of a {@link Timetable} that have something due, in the order of their
 * IDs, so that each block is read once however the times are scattered. It keeps copies of the
 * earliest entries that fit.
 */
final class DueRound {
  private static final int MAX_BYTES = 4 << 20;
  private static final int ITEM_BYTES = 88;

  /** A copy of a due entry, without the field that has its time. */
  static final class Item {
    final long dueAtMs;
    final EntryId id;
    final Chunk chunk;
    final byte[] packed;

    private Item(long dueAtMs, EntryId id, Chunk chunk, byte[] packed) {
      this.dueAtMs = dueAtMs;
      this.id = id;
      this.chunk = chunk;
      this.packed = packed;
    }
  }

  private static final Comparator<Item> EARLIEST =
      (one, other) ->
          one.dueAtMs == other.dueAtMs
              ? one.id.compareTo(other.id)
              : Long.compare(one.dueAtMs, other.dueAtMs);

  final long untilMs;

  private final List<Chunk> chunks = new ArrayList<>();
  private final PriorityQueue<Item> latestFirst = new PriorityQueue<>(EARLIEST.reversed());
  private final EntryBatch scratch = new EntryBatch();
  private int next;
  private long bytes;

  /** The earliest that has not fitted. Nothing later may go ahead of it. */
  private @Nullable Item leftOut;

  DueRound(Iterable<Chunk> byTime, long untilMs) {
    this.untilMs = untilMs;
    for (Chunk chunk : byTime) {
      if (chunk.earliestMs > untilMs) {
        break;
      }
      chunks.add(chunk);
    }
    chunks.sort(Comparator.comparing(chunk -> chunk.first));
  }

  /** Returns the next chunk to read, or null when the round has all that it will get. */
  @Nullable Chunk peek() {
    while (next < chunks.size() && !isWanted(chunks.get(next))) {
      next++;
    }
    return next < chunks.size() ? chunks.get(next) : null;
  }

  void advance() {
    next++;
  }

  List<Chunk> upcoming(int count) {
    return chunks.subList(next, chunks.size()).stream()
        .filter(this::isWanted)
        .limit(count)
        .toList();
  }

  private boolean isWanted(Chunk chunk) {
    return hasRoomFor(chunk.earliestMs, chunk.first);
  }

  boolean hasRoomFor(long dueAtMs, EntryId id) {
    return leftOut == null
        || dueAtMs < leftOut.dueAtMs
        || (dueAtMs == leftOut.dueAtMs && leftOut.id.isAfter(id));
  }

  /** Copies the fields that the entry has not shown yet. */
  Item copyOf(Entry entry, long dueAtMs, Chunk chunk) {
    scratch.clear();
    scratch.addEntryFrom(entry);
    return new Item(dueAtMs, entry.id(), chunk, scratch.toByteArray());
  }

  void add(Item item, Consumer<Item> putBack) {
    if (!hasRoomFor(item.dueAtMs, item.id)) {
      putBack.accept(item);
      return;
    }
    latestFirst.add(item);
    bytes += ITEM_BYTES + item.packed.length;
    while (bytes > MAX_BYTES && latestFirst.size() > 1) {
      Item latest = latestFirst.remove();
      bytes -= ITEM_BYTES + latest.packed.length;
      leftOut = latest;
      putBack.accept(latest);
    }
  }

  int count() {
    return latestFirst.size();
  }

  long memoryBytes() {
    return bytes + (long) Integer.BYTES * chunks.size();
  }

  List<Item> inOrder() {
    return latestFirst.stream().sorted(EARLIEST).toList();
  }
}
