package io.sluice.broker.topic;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.MemoryMeter;
import io.sluice.protocol.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Remembers each producer's latest batches, so that a retry is answered and not stored again.
 *
 * <p>A producer is forgotten only by age. Dropping one to make room would let its retry through, so
 * the table counts toward the memory budget and a full broker refuses instead.
 */
public final class ProducerTable {
  private static final int SOURCE_BYTES = 296;
  private static final int BATCH_BYTES = 92;
  private static final int SPREAD_BYTES = 48;

  /** One producer on one topic. */
  public record Source(int database, Name producer, Name topic) implements Comparable<Source> {
    /** Lets the hash map stay quick even if clients choose names that collide. */
    @Override
    public int compareTo(Source other) {
      int order = producer.compareTo(other.producer);
      order = order != 0 ? order : topic.compareTo(other.topic);
      return order != 0 ? order : Integer.compare(database, other.database);
    }
  }

  /** A batch that was stored, with the IDs that it got. */
  public record StoredBatch(long sequence, Placement placement, long storedAtMs) {
    public static StoredBatch readFrom(ByteReader in) {
      return new StoredBatch(in.readVarint(), Placement.readFrom(in), in.readVarint());
    }

    long memoryBytes() {
      int spread = placement.spread().length();
      return BATCH_BYTES + (spread == 0 ? 0L : SPREAD_BYTES + spread);
    }

    public void writeTo(ByteWriter out) {
      out.writeVarint(sequence);
      placement.writeTo(out);
      out.writeVarint(storedAtMs);
    }
  }

  /** A source's latest batches, oldest first. It never changes, so any thread may read it. */
  public record History(Source source, List<StoredBatch> batches) {
    StoredBatch newest() {
      return batches.get(batches.size() - 1);
    }

    long memoryBytes() {
      long bytes = (long) SOURCE_BYTES + source.producer().length() + source.topic().length();
      for (StoredBatch batch : batches) {
        bytes += batch.memoryBytes();
      }
      return bytes;
    }

    public void writeTo(ByteWriter out) {
      out.writeVarint(source.database);
      source.producer.writeTo(out);
      source.topic.writeTo(out);
      out.writeVarint(batches.size());
      batches.forEach(batch -> batch.writeTo(out));
    }

    public static History readFrom(ByteReader in) {
      Source source =
          new Source(in.readInt(Limits.DATABASES - 1), Name.readFrom(in), Name.readFrom(in));
      StoredBatch[] batches = new StoredBatch[in.readInt(Limits.PRODUCER_WINDOW)];
      MalformedBytes.require(batches.length > 0, "a producer has no batches");
      Arrays.setAll(batches, index -> StoredBatch.readFrom(in));
      return new History(source, List.of(batches));
    }
  }

  /** The source that has been quiet for longest comes first. */
  private final Map<Source, History> latest = new LinkedHashMap<>();

  private final TopicEffects effects;
  private final MemoryMeter memory;

  ProducerTable(TopicEffects effects, MemoryMeter memory) {
    this.effects = effects;
    this.memory = memory;
  }

  /** Returns the batch that this request repeats, or null if the request is new. */
  @Nullable StoredBatch findRepeated(Source source, long sequence, int count) {
    History history = latest.get(source);
    if (history == null || Long.compareUnsigned(sequence, history.newest().sequence()) > 0) {
      return null;
    }
    for (StoredBatch batch : history.batches()) {
      if (batch.sequence() == sequence) {
        if (batch.placement().count() != count) {
          throw BrokerException.invalid(
              "Sequence %s was stored with %d messages, and this request has %d. A new batch needs a new sequence."
                  .formatted(Long.toUnsignedString(sequence), batch.placement().count(), count));
        }
        return batch;
      }
    }
    throw new BrokerException(
        ErrorCode.SEQUENCE_TOO_OLD,
        "This producer has reached sequence %s on topic '%s', and %s is not among its last %d. Send batches in order."
            .formatted(
                Long.toUnsignedString(history.newest().sequence()),
                source.topic(),
                Long.toUnsignedString(sequence),
                Limits.PRODUCER_WINDOW));
  }

  public void remember(Source source, StoredBatch batch) {
    effects.batchRemembered(source, batch);
    forgetQuietSources(batch.storedAtMs());
    History earlier = latest.get(source);
    List<StoredBatch> before = earlier == null ? List.of() : earlier.batches();
    int kept = Math.min(before.size(), Limits.PRODUCER_WINDOW - 1);
    List<StoredBatch> batches = new ArrayList<>(kept + 1);
    batches.addAll(before.subList(before.size() - kept, before.size()));
    batches.add(batch);
    restore(new History(source, batches));
  }

  /** Makes this the most recent source, and reports no effect for doing so. */
  public void restore(History history) {
    History earlier = latest.remove(history.source());
    latest.put(history.source(), history);
    memory.add(history.memoryBytes() - (earlier == null ? 0 : earlier.memoryBytes()));
  }

  /** Returns a copy of the table, the quietest source first. */
  public List<History> histories() {
    return new ArrayList<>(latest.values());
  }

  /** Needs no effect: replay does the same when it reaches the next batch. */
  void forgetQuietSources(long nowMs) {
    for (Iterator<History> all = latest.values().iterator(); all.hasNext(); all.remove()) {
      History quietest = all.next();
      if (nowMs - quietest.newest().storedAtMs() <= Limits.PRODUCER_RETENTION_MS) {
        return;
      }
      memory.add(-quietest.memoryBytes());
    }
  }
}
