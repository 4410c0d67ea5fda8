package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.MemoryMeter;
import io.sluice.protocol.Limits;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.LinkedHashMap;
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
  private static final int BATCH_BYTES = 76;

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
  public record StoredBatch(long sequence, EntryId first, int count, long storedAtMs) {}

  /** The source that has been quiet for longest comes first. */
  private final Map<Source, ArrayDeque<StoredBatch>> latest = new LinkedHashMap<>();

  private final TopicEffects effects;
  private final MemoryMeter memory;

  ProducerTable(TopicEffects effects, MemoryMeter memory) {
    this.effects = effects;
    this.memory = memory;
  }

  /** Returns the batch that this request repeats, or null if the request is new. */
  @Nullable StoredBatch findRepeated(Source source, long sequence, int count) {
    ArrayDeque<StoredBatch> batches = latest.get(source);
    if (batches == null || Long.compareUnsigned(sequence, batches.getLast().sequence()) > 0) {
      return null;
    }
    for (StoredBatch batch : batches) {
      if (batch.sequence() == sequence) {
        if (batch.count() != count) {
          throw BrokerException.invalid(
              "Sequence %s was stored with %d messages, and this request has %d. A new batch needs a new sequence."
                  .formatted(Long.toUnsignedString(sequence), batch.count(), count));
        }
        return batch;
      }
    }
    throw new BrokerException(
        ErrorCode.SEQUENCE_TOO_OLD,
        "This producer has reached sequence %s on topic '%s', and %s is not among its last %d. Send batches in order."
            .formatted(
                Long.toUnsignedString(batches.getLast().sequence()),
                source.topic(),
                Long.toUnsignedString(sequence),
                Limits.PRODUCER_WINDOW));
  }

  public void remember(Source source, StoredBatch batch) {
    effects.batchRemembered(source, batch);
    forgetQuietSources(batch.storedAtMs());
    ArrayDeque<StoredBatch> batches = latest.remove(source);
    if (batches == null) {
      batches = new ArrayDeque<>(1);
      memory.add(bytesOf(source));
    }
    if (batches.size() == Limits.PRODUCER_WINDOW) {
      batches.removeFirst();
    } else {
      memory.add(BATCH_BYTES);
    }
    batches.addLast(batch);
    latest.put(source, batches);
  }

  /** Needs no effect: replay does the same when it reaches the next batch. */
  void forgetQuietSources(long nowMs) {
    Iterator<Map.Entry<Source, ArrayDeque<StoredBatch>>> sources = latest.entrySet().iterator();
    while (sources.hasNext()) {
      Map.Entry<Source, ArrayDeque<StoredBatch>> quietest = sources.next();
      ArrayDeque<StoredBatch> batches = quietest.getValue();
      if (nowMs - batches.getLast().storedAtMs() <= Limits.PRODUCER_RETENTION_MS) {
        return;
      }
      memory.add(-bytesOf(quietest.getKey()) - (long) batches.size() * BATCH_BYTES);
      sources.remove();
    }
  }

  private static long bytesOf(Source source) {
    return (long) SOURCE_BYTES + source.producer().length() + source.topic().length();
  }
}
