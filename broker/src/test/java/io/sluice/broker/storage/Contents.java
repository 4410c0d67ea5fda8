package io.sluice.broker.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.SteppedBroker;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.Ranges;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.StreamKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** What clients can see of a broker's data. */
record Contents(Map<StreamKey, Topic> topics) {
  record Topic(NavigableMap<EntryId, String> entries, EntryId lastId, Map<Name, Reader> groups) {}

  record Reader(EntryId position, Set<EntryId> pending) {
    boolean stillGets(EntryId id) {
      return id.isAfter(position) || pending.contains(id);
    }
  }

  static Contents of(Path directory) throws IOException {
    try (SteppedBroker broker = new SteppedBroker(directory, 0)) {
      return of(broker);
    }
  }

  static Contents of(SteppedBroker broker) {
    Map<StreamKey, Topic> topics = new TreeMap<>();
    for (Keyspace keyspace : broker.engine.databases().all()) {
      keyspace.streams().values().forEach(each -> topics.put(StreamKey.of(each), topicOf(each)));
    }
    return new Contents(topics);
  }

  Topic topic(String name) {
    return Objects.requireNonNull(topics.get(new StreamKey(0, Name.of(name))), name);
  }

  Reader group(String topic, String name) {
    return Objects.requireNonNull(topic(topic).groups().get(Name.of(name)), name);
  }

  private static Topic topicOf(Stream stream) {
    NavigableMap<EntryId, String> entries = new TreeMap<>();
    Ranges.forward(
        stream,
        EntryId.MIN,
        EntryId.MAX,
        Long.MAX_VALUE,
        (entry, deliveries) -> {
          entry.nextField();
          entries.put(
              entry.id(),
              new String(entry.bytes(), entry.valueOffset(), entry.valueLength(), UTF_8));
          return true;
        });
    Map<Name, Reader> groups = new TreeMap<>();
    for (Group group : stream.groups().values()) {
      Set<EntryId> pending = new TreeSet<>();
      group
          .pending()
          .forEach(
              EntryId.MIN,
              EntryId.MAX,
              PendingFilter.ALL,
              Long.MAX_VALUE,
              (id, held) -> pending.add(id));
      groups.put(group.name(), new Reader(group.position(), pending));
    }
    return new Topic(entries, stream.lastId(), groups);
  }
}
