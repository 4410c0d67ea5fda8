package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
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

  private static final class Chunk {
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
  private long waiting;
  private int chargedChunks;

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
    long safeMs = existing == null ? dueAtMs : Math.max(dueAtMs, existing.mark.dueAtMs + 1);
    batch.beginEntry();
    batch.addField(DUE_FIELD, Name.of(Long.toString(safeMs)));
    batch.addRestOf(entry);
    batch.endEntry();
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
    return waiting;
  }

  /** Returns when {@link #step} next has something to do. */
  public long nextStepMs() {
    if (stream.hasEntryAfter(indexedThrough)) {
      return Long.MIN_VALUE;
    }
    return chunks.isEmpty() ? Long.MAX_VALUE : chunks.first().earliestMs;
  }

  /**
   * Indexes some new entries, and with none left moves some that are due. A block that it needs is
   * asked for before anything changes.
   *
   * @param topic stores a batch, or throws and stores nothing
   */
  public void step(long nowMs, Consumer<EntryBatch> topic) {
    if (stream.hasEntryAfter(indexedThrough)) {
      indexSome();
    }
    if (!stream.hasEntryAfter(indexedThrough) && nextStepMs() <= nowMs) {
      load(chunks.first());
      try {
        moveSome(nowMs, topic);
      } catch (RuntimeException refusal) {
        forgetIndex();
        throw refusal;
      }
    }
  }

  /** What is too much to load is read through once, so that it is put off now if at all. */
  private void load(Chunk chunk) {
    Prefetch prefetch = plan(chunk);
    prefetch.load();
    if (!prefetch.isInMemory()) {
      Ranges.forward(stream, chunk.first, chunk.last, Long.MAX_VALUE, (entry, deliveries) -> true);
    }
  }

  private Prefetch plan(Chunk chunk) {
    return new Prefetch(Long.MAX_VALUE).range(stream, chunk.first, chunk.last);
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
      chunk.waiting++;
      waiting++;
      if (chunk.waiting == 1 || dueAtMs < chunk.earliestMs) {
        chunks.remove(chunk);
        chunk.earliestMs = dueAtMs;
        chunks.add(chunk);
      }
    }
  }

  private void moveSome(long nowMs, Consumer<EntryBatch> topic) {
    EntryBatch batch = new EntryBatch();
    List<Chunk> finished = new ArrayList<>();
    Mark reached = mark;
    int looks = 0;
    do {
      Chunk chunk = Objects.requireNonNull(chunks.pollFirst());
      reached = takeEarliest(chunk, reached, batch);
      looks += chunk.entries;
      (chunk.waiting == 0 ? finished : chunks).add(chunk);
    } while (looks < STEP_ENTRIES
        && batch.packedBytes() < STEP_BYTES
        && nextStepMs() <= nowMs
        && plan(chunks.first()).isInMemory());
    if (batch.count() > 0) {
      topic.accept(batch);
      stream.setMoved(reached);
    }
    for (Chunk chunk : finished) {
      newest = chunk == newest ? null : newest;
      stream.remove(chunk.first, chunk.last);
    }
    recount();
  }

  /**
   * Adds the chunk's entries that have its earliest time to the batch, and returns the new mark.
   */
  private Mark takeEarliest(Chunk chunk, Mark before, EntryBatch batch) {
    long takenMs = chunk.earliestMs;
    int countBefore = batch.count();
    waiting -= chunk.waiting;
    chunk.waiting = 0;
    chunk.earliestMs = Long.MAX_VALUE;
    Ranges.forward(
        stream,
        chunk.first,
        chunk.last,
        Long.MAX_VALUE,
        (entry, deliveries) -> {
          long dueAtMs = readDueMs(entry);
          if (before.covers(dueAtMs, entry)) {
            return true;
          }
          if (dueAtMs == takenMs) {
            batch.addEntryFrom(entry);
          } else {
            chunk.waiting++;
            chunk.earliestMs = Math.min(chunk.earliestMs, dueAtMs);
          }
          return true;
        });
    waiting += chunk.waiting;
    return batch.count() == countBefore ? before : new Mark(before.topic, takenMs, chunk.last);
  }

  void forgetIndex() {
    chunks.clear();
    newest = null;
    indexedThrough = EntryId.MIN;
    waiting = 0;
    recount();
  }

  private void recount() {
    memory.add((long) CHUNK_MEMORY_BYTES * (chunks.size() - chargedChunks));
    chargedChunks = chunks.size();
  }
}
