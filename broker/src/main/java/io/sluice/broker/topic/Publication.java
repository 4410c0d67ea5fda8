package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.IdempotentIds;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Timetable;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One batch for one topic. Making it decides where each message goes and finds what would refuse
 * it, so that {@link #store} cannot fail.
 */
final class Publication {
  private static final int DUPLICATE = -1;

  private final Topic topic;
  private final MessageBatch messages;
  private final long nowMs;
  private final int keylessPartition;

  /** The entries for each of {@link Placement}'s places. */
  private final @Nullable EntryBatch[] byPlace;

  /** Each message's place. It is empty if they all go to one partition as they are. */
  private int[] places = new int[0];

  private long bytes;

  Publication(Topic topic, MessageBatch messages, long nowMs) {
    this.topic = topic;
    this.messages = messages;
    this.nowMs = nowMs;
    this.keylessPartition = topic.nextPartition();
    this.byPlace = new EntryBatch[topic.partitions() + 1];
    if (messages.hasExtras() || (topic.partitions() > 1 && hasKeys())) {
      split();
    } else {
      byPlace[keylessPartition + 1] = messages.entries();
    }
    for (int place = 0; place < byPlace.length; place++) {
      EntryBatch batch = byPlace[place];
      if (batch != null) {
        check(
            place == Placement.DELAYED
                ? topic.delayedForWriting()
                : topic.partitionForWriting(place - 1),
            batch);
        bytes += batch.packedBytes();
      }
    }
  }

  /** Returns the memory that it will take. */
  long bytes() {
    return bytes;
  }

  boolean hasDelayed() {
    return byPlace[Placement.DELAYED] != null;
  }

  private boolean hasKeys() {
    boolean[] found = {false};
    messages
        .entries()
        .forEach((entry, index) -> found[0] = found[0] || entry.findField(Entry.KEY_FIELD));
    return found[0];
  }

  private void split() {
    places = new int[messages.entries().count()];
    Stream delayed = messages.hasExtras() ? topic.delayed() : null;
    Timetable timetable = delayed == null ? null : delayed.timetable();
    Set<Name> dedupIds = new HashSet<>();
    messages
        .entries()
        .forEach(
            (entry, index) -> {
              MessageBatch.Extras extras = messages.extras(index);
              boolean named = extras.dedupId().length() > 0;
              if (named
                  && (!dedupIds.add(extras.dedupId()) || earlierUse(extras.dedupId()) != null)) {
                places[index] = DUPLICATE;
                return;
              }
              bytes += named ? IdempotentIds.Token.ofDedupId(extras.dedupId()).memoryBytes() : 0;
              if (extras.deliverAtMs() > nowMs) {

                places[index] = Placement.DELAYED;
                Timetable.addTo(
                    batchFor(Placement.DELAYED), entry, extras.deliverAtMs(), timetable);
              } else {
                places[index] = partitionOf(entry) + 1;
                entry.rewind();
                batchFor(places[index]).addEntryFrom(entry);
              }
            });
  }

  private int partitionOf(Entry entry) {
    return entry.findField(Entry.KEY_FIELD)
        ? Partitioner.partitionOf(
            entry.bytes(), entry.valueOffset(), entry.valueLength(), topic.partitions())
        : keylessPartition;
  }

  private EntryBatch batchFor(int place) {
    EntryBatch batch = byPlace[place];
    if (batch == null) {
      batch = new EntryBatch();
      byPlace[place] = batch;
    }
    return batch;
  }

  /** A topic's first partition remembers the dedup IDs of all. */
  private IdempotentIds.@Nullable Use earlierUse(Name dedupId) {
    Stream home = topic.partition(0);
    return home == null || !home.hasIdempotentIds()
        ? null
        : home.idempotentIds().findUse(IdempotentIds.Token.ofDedupId(dedupId), nowMs);
  }

  private void check(@Nullable Stream stream, EntryBatch batch) {
    if (stream != null && stream.nextId(nowMs, batch.count()) == null) {
      throw new BrokerException(
          ErrorCode.IDS_EXHAUSTED,
          "Topic '%s' has used up its IDs: the last was %s."
              .formatted(stream.key(), stream.lastId()));
    }
  }

  Placement store() {
    if (places.length == 0) {
      return Placement.of(
          keylessPartition, append(keylessPartition + 1), messages.entries().count());
    }
    Stream home = topic.getOrCreate(0);
    Placement.Builder placement = new Placement.Builder();
    int[] sources = new int[byPlace.length];
    int[] counts = new int[byPlace.length];
    EntryId[] firstIds = new EntryId[byPlace.length];
    for (int place = 0; place < byPlace.length; place++) {
      if (byPlace[place] != null) {
        firstIds[place] = append(place);
        sources[place] = placement.source(place, firstIds[place], false);
      }
    }
    for (int index = 0; index < places.length; index++) {
      int place = places[index];
      Name dedupId = messages.extras(index).dedupId();
      if (place == DUPLICATE) {
        IdempotentIds.Use earlier = Objects.requireNonNull(earlierUse(dedupId));
        home.idempotentIds().countDuplicate();
        placement.add(placement.source(earlier.place(), earlier.entry(), true), 1);
        continue;
      }
      if (dedupId.length() > 0) {
        IdempotentIds.Token token = IdempotentIds.Token.ofDedupId(dedupId);
        home.idempotentIds()
            .remember(
                new IdempotentIds.Use(token, firstIds[place].plus(counts[place]), nowMs, place));
      }
      counts[place]++;
      placement.add(sources[place], 1);
    }
    return placement.build();
  }

  private EntryId append(int place) {
    EntryBatch batch = Objects.requireNonNull(byPlace[place]);
    Stream stream =
        place == Placement.DELAYED ? topic.getOrCreateDelayed() : topic.getOrCreate(place - 1);
    EntryId first = Objects.requireNonNull(stream.nextId(nowMs, batch.count()));
    stream.publish(first, batch.count(), batch.packed(), topic.nodeLimits());
    return first;
  }
}
