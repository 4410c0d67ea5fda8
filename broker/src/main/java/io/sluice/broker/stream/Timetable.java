package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives out the entries of a stream of delayed ones as they fall due, earliest first.
 *
 * <p>Each entry's first field is its time. They stay in the stream, on disk like any others, and
 * memory holds only the earliest time of each chunk of them. That index is not stored. One mark
 * says which entries have been moved, and a chunk is removed once all of its own have.
 */
public final class Timetable {
  private static final Name DUE_FIELD = Name.of("sluice-deliver-at");
  private static final int OVERHEAD_BYTES = 256;
  private static final int CHUNK_MEMORY_BYTES = 152;
  private static final int CHUNK_ENTRIES = 128;
  private static final int CHUNK_BYTES = 64 << 10;
  private static final int STEP_ENTRIES = 32 << 10;
  private static final int STEP_BYTES = 1 << 20;

  /** Every entry up to this time, and at this time up to this ID, has been moved to the topic. */
  public record Mark(Name topic, long dueAtMs, EntryId id) {
    public static Mark readFrom(ByteReader in) {
      return new Mark(Name.readFrom(in), in.readVarint(), EntryId.readFrom(in));
    }

    public void writeTo(ByteWriter out) {
      topic.writeTo(out);
      out.writeVarint(dueAtMs);
      id.writeTo(out);
    }

    boolean covers(long entryDueAtMs, Entry entry) {
      return entryDueAtMs < dueAtMs || (entryDueAtMs == dueAtMs && !entry.id().isAfter(id));
    }
  }

  /** Neighbouring entries. */
  static final class Chunk {
    final EntryId first;
    EntryId last;

    /** One in which nothing waits is due at once, to be removed. */
    long earliestMs = Long.MIN_VALUE;

    int waiting;
    int entries;
    int bytes;

    Chunk(EntryId first) {
      this.first = first;
      this.last = first;
    }
  }

  private final Stream stream;
  private final MemoryMeter memory;
  private final NavigableSet<Chunk> chunks =
      new TreeSet<>(
          Comparator.<Chunk>comparingLong(chunk -> chunk.earliestMs)
              .thenComparing(chunk -> chunk.first));

  Mark mark;
  private EntryId indexedThrough = EntryId.MIN;
  private @Nullable Chunk newest;
  private @Nullable DueRound round;
  private long waiting;
  private long chargedBytes;

  Timetable(Stream stream, MemoryMeter memory, Mark mark) {
    this.stream = stream;
    this.memory = memory;
    this.mark = mark;
    memory.add(OVERHEAD_BYTES + (long) mark.topic.length());
  }

  public Mark mark() {
    return mark;
  }

  /**
   * Adds an entry to a batch for this stream. A clock that went back cannot put it under the mark.
   */
  public static void addTo(
      EntryBatch batch, Entry entry, long dueAtMs, @Nullable Timetable existing) {
    long safeMs = existing == null ? dueAtMs : Math.max(dueAtMs, existing.closedThroughMs() + 1);
    batch.beginEntry();
    batch.addField(DUE_FIELD, Name.of(Long.toString(safeMs)));
    batch.addRestOf(entry);
    batch.endEntry();
  }

  private long closedThroughMs() {
    return Math.max(mark.dueAtMs, round == null ? 0 : round.untilMs);
  }

  /** Steps over the entry's first field. */
  private static long readDueMs(Entry entry) {
    entry.nextField();
    long ms = 0;
    for (int i = 0; i < entry.valueLength(); i++) {
      ms = 10 * ms + (entry.bytes()[entry.valueOffset() + i] - '0');
    }
    return ms;
  }

  /** Counts the entries that wait. It is too low for a moment after a restart. */
  public long waiting() {
    return waiting + (round == null ? 0 : round.count());
  }

  /** Returns when {@link #step} next has something to do. */
  public long nextStepMs() {
    if (round != null || stream.hasEntryAfter(indexedThrough)) {
      return Long.MIN_VALUE;
    }
    return chunks.isEmpty() ? Long.MAX_VALUE : chunks.first().earliestMs;
  }

  /**
   * Indexes some new entries, and with none left works on those that are due. It may be put off for
   * a block, and keeps what it has done.
   *
   * @param topic stores a batch, or throws and stores nothing
   */
  public void step(long nowMs, Consumer<EntryBatch> topic) {
    if (stream.hasEntryAfter(indexedThrough)) {
      indexSome();
    }
    try {
      for (int looks = 0;
          looks < STEP_ENTRIES
              && !stream.hasEntryAfter(indexedThrough)
              && nextStepMs() <= nowMs; ) {
        DueRound current = round != null ? round : new DueRound(chunks, nowMs);
        round = current;
        looks += gatherSome(current);
        if (current.peek() != null) {
          return;
        }
        looks += current.count();
        move(current, topic);
      }
    } finally {
      recount();
    }
  }

  /** Returns how many entries it looked at. */
  private int gatherSome(DueRound current) {
    Prefetch prefetch = new Prefetch(Long.MAX_VALUE);
    current
        .upcoming(STEP_ENTRIES / CHUNK_ENTRIES)
        .forEach(chunk -> prefetch.range(stream, chunk.first, chunk.last));
    prefetch.load();
    int looks = 0;
    for (Chunk chunk; looks < STEP_ENTRIES && (chunk = current.peek()) != null; current.advance()) {
      if (looks > 0 && !new Prefetch(0).range(stream, chunk.first, chunk.last).isInMemory()) {
        break;
      }
      gather(chunk, current);
      looks += chunk.entries;
    }
    return looks;
  }

  /** Reads the whole chunk before it changes anything. */
  private void gather(Chunk chunk, DueRound current) {
    List<DueRound.Item> due = new ArrayList<>();
    LongSummaryStatistics later = new LongSummaryStatistics();
    Ranges.forward(
        stream,
        chunk.first,
        chunk.last,
        Long.MAX_VALUE,
        (entry, deliveries) -> {
          long dueAtMs = readDueMs(entry);
          if (mark.covers(dueAtMs, entry)) {
            return true;
          }
          if (dueAtMs <= current.untilMs && current.hasRoomFor(dueAtMs, entry.id())) {
            due.add(current.copyOf(entry, dueAtMs, chunk));
          } else {
            later.accept(dueAtMs);
          }
          return true;
        });
    chunks.remove(chunk);
    waiting += later.getCount() - chunk.waiting;
    chunk.waiting = (int) later.getCount();
    chunk.earliestMs = chunk.waiting == 0 ? Long.MIN_VALUE : later.getMin();
    if (due.isEmpty() && chunk.waiting == 0) {
      newest = chunk == newest ? null : newest;
      stream.remove(chunk.first, chunk.last);
    } else {
      chunks.add(chunk);
      due.forEach(item -> current.add(item, this::putBack));
    }
  }

  private void move(DueRound finished, Consumer<EntryBatch> topic) {
    round = null;
    List<DueRound.Item> items = finished.inOrder();
    if (items.isEmpty()) {
      return;
    }
    EntryBatch batch = new EntryBatch();
    items.forEach(item -> batch.addEntryFrom(PackedEntry.show(item.id, item.packed)));
    try {
      topic.accept(batch);
    } catch (RuntimeException refusal) {
      items.forEach(this::putBack);
      throw refusal;
    }
    DueRound.Item last = items.get(items.size() - 1);
    stream.setMoved(new Mark(mark.topic, last.dueAtMs, last.id));
  }

  private void putBack(DueRound.Item item) {
    addWaiting(item.chunk, item.dueAtMs);
  }

  private void addWaiting(Chunk chunk, long dueAtMs) {
    waiting++;
    if (++chunk.waiting == 1 || dueAtMs < chunk.earliestMs) {
      chunks.remove(chunk);
      chunk.earliestMs = dueAtMs;
      chunks.add(chunk);
    }
  }

  private void indexSome() {
    EntryId from = Objects.requireNonNull(indexedThrough.next());
    new Prefetch(STEP_BYTES).forward(stream, from, EntryId.MAX, STEP_ENTRIES).load();
    EntryCursor cursor = stream.cursor();
    boolean more = cursor.seek(from);
    for (int looks = 0; more && looks < STEP_ENTRIES && !cursor.isAtColdBlock(); looks++) {
      index(cursor.entry());
      more = cursor.next();
    }
  }

  private void index(Entry entry) {
    indexedThrough = entry.id();
    Chunk chunk = newest;
    if (chunk == null || chunk.entries == CHUNK_ENTRIES || chunk.bytes >= CHUNK_BYTES) {
      chunk = new Chunk(indexedThrough);
      newest = chunk;
      chunks.add(chunk);
      recount();
    }
    chunk.last = indexedThrough;
    chunk.entries++;
    chunk.bytes += entry.valueBytes();
    long dueAtMs = readDueMs(entry);
    if (!mark.covers(dueAtMs, entry)) {
      addWaiting(chunk, dueAtMs);
    }
  }

  void forgetIndex() {
    chunks.clear();
    newest = null;
    round = null;
    indexedThrough = EntryId.MIN;
    waiting = 0;
    recount();
  }

  private void recount() {
    long bytes =
        (long) CHUNK_MEMORY_BYTES * chunks.size() + (round == null ? 0 : round.memoryBytes());
    memory.add(bytes - chargedBytes);
    chargedBytes = bytes;
  }
}
