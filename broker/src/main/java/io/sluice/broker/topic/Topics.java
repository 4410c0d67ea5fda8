package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Bounds;
import io.sluice.broker.delivery.Consumers;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.keyspace.Layout;
import io.sluice.broker.keyspace.Layouts;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Policy;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Timetable;
import io.sluice.protocol.Limits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One database, seen as topics. A topic is the stream whose key is its name, or with several
 * partitions, those that its {@link Layout} names. Every refusal is a {@link BrokerException}.
 */
public final class Topics {
  /** What an empty partition takes, and each of its groups. */
  private static final int PART_BYTES = 1024;

  private final Keyspace keyspace;
  private final ProducerTable producers;
  private final Budget budget;
  private final Bounds bounds;

  Topics(Keyspace keyspace, ProducerTable producers, Budget budget) {
    this.keyspace = keyspace;
    this.producers = producers;
    this.budget = budget;
    this.bounds = new TopicBounds(keyspace, budget);
  }

  public Keyspace keyspace() {
    return keyspace;
  }

  Budget budget() {
    return budget;
  }

  public Bounds bounds() {
    return bounds;
  }

  /** Returns the topic of a name, whether or not it exists. */
  public Topic topic(Name name) {
    return new Topic(keyspace, name);
  }

  public Topic get(Name name) {
    Topic topic = topic(name);
    if (!topic.exists()) {
      throw noTopic(name);
    }
    return topic;
  }

  public Layouts.Place placeOf(Group group) {
    return keyspace.layouts().placeOf(group.stream().key());
  }

  /** Returns the topic of which a key is a partition or the delayed messages, or else the key. */
  public Name ownerOf(Name key) {
    Stream stream = keyspace.get(key);
    Timetable timetable = stream == null ? null : stream.timetable();
    return keyspace.layouts().placeOf(timetable == null ? key : timetable.mark().topic()).topic();
  }

  /**
   * Returns up to {@code limit} topics' names, from one on. A partition is not listed by itself.
   */
  public NavigableSet<Name> names(Name from, int limit, Predicate<Name> wanted) {
    NavigableSet<Name> names = new TreeSet<>();
    keyspace.streams().tailMap(from, true).keySet().stream()
        .filter(key -> !isPartition(key) && wanted.test(key))
        .limit(limit)
        .forEach(names::add);
    keyspace.layouts().all().tailMap(from, true).keySet().stream()
        .filter(wanted)
        .limit(limit)
        .forEach(names::add);
    while (names.size() > limit) {
      names.pollLast();
    }
    return names;
  }

  public boolean isPartition(Name key) {
    return !keyspace.layouts().placeOf(key).topic().equals(key);
  }

  public Commit newCommit() {
    return new Commit(this, producers);
  }

  /** Checks that there is room for new messages. */
  public void admit(long bytes, long nowMs) {
    producers.forgetQuietSources(nowMs);
    budget.admitPublish(bytes);
  }

  /** Stores messages that the broker holds already, and is about to let go of elsewhere. */
  void move(Name topic, EntryBatch entries, long nowMs) {
    Publication publication = new Publication(topic(topic), new MessageBatch(entries), nowMs);
    budget.admitMove(publication.bytes());
    publication.store();
  }

  /** Refuses to make a stream that no consumer of the topic of that name would ever read. */
  public void requireFreeKey(Name key) {
    Layout layout = keyspace.layouts().get(key);
    if (layout != null) {
      throw new BrokerException(
          ErrorCode.CONFLICT,
          "Topic '%1$s' has partitions. Use the keys '%1$s:0' to '%1$s:%2$d'."
              .formatted(key, layout.partitions() - 1));
    }
  }

  /** Copies a stream from any database. Its subscriptions stay with the original. */
  public void copy(Stream source, Name key) {
    requireFreeKey(key);
    budget.admitCopy(source);
    Consumers.dismissSubscribers(keyspace.copy(source, key));
  }

  /** Gives a stream another key, in place of any that is there. */
  public void rename(Stream stream, Name key) {
    requireFreeKey(key);
    if (key.length() > stream.key().length()) {
      budget.admitDelivery();
    }
    keyspace.rename(stream, key);
  }

  public Topic create(Name name, int partitions) {
    if (topic(name).exists()) {
      throw new BrokerException(
          ErrorCode.TOPIC_EXISTS, "Topic '%s' already exists.".formatted(name));
    }
    if (partitions == 1) {
      budget.admitPublish(0);
      keyspace.getOrCreate(name);
      return topic(name);
    }
    admitPartitions(name, 0, partitions, 0);
    return spread(new Layout(name, partitions, List.of()));
  }

  /**
   * Gives a topic more partitions. See {@link TopicBounds#readLimit} for how keys stay in order.
   */
  public Topic grow(Name name, int partitions) {
    Topic topic = get(name);
    if (partitions == topic.partitions()) {
      return topic;
    }
    if (partitions < topic.partitions()) {
      throw BrokerException.invalid(
          "Topic '%s' has %d partitions, and cannot have fewer."
              .formatted(name, topic.partitions()));
    }
    if (topic.retention().compact() && topic.length() > 0) {
      throw new BrokerException(
          ErrorCode.CONFLICT,
          "Topic '%s' is compacted, and a key that moved would keep an old value for ever. Copy it to a new topic instead."
              .formatted(name));
    }
    Layout old = topic.layout();
    List<List<EntryId>> growths = growthsAfter(topic);
    topic.partitionForWriting(0);
    admitPartitions(
        name,
        old == null ? 0 : old.partitions(),
        partitions,
        topic.streams().stream()
            .limit(1)
            .flatMap(stream -> stream.groups().values().stream())
            .mapToLong(group -> (long) PART_BYTES + group.policy().memoryBytes())
            .sum());
    if (old == null) {
      keyspace.rename(Objects.requireNonNull(topic.partition(0)), Layout.keyOf(name, 0));
    }
    return spread(new Layout(name, partitions, growths));
  }

  private static List<List<EntryId>> growthsAfter(Topic topic) {
    if (topic.length() == 0) {
      return List.of();
    }
    Layout old = topic.layout();
    List<List<EntryId>> growths = new ArrayList<>(old == null ? List.of() : old.growths());
    if (growths.size() == Layout.MAX_GROWTHS) {
      throw new BrokerException(
          ErrorCode.CONFLICT,
          "Topic '%s' has had partitions added %d times, which is the most while it holds messages."
              .formatted(topic.name(), Layout.MAX_GROWTHS));
    }
    growths.add(
        IntStream.range(0, topic.partitions())
            .mapToObj(topic::partition)
            .map(stream -> stream == null ? EntryId.MIN : stream.lastId())
            .toList());
    return growths;
  }

  private void admitPartitions(Name name, int from, int partitions, long groupBytes) {
    if (Layout.keyOf(name, partitions - 1).length() > Limits.MAX_NAME_BYTES) {
      throw BrokerException.invalid(
          "With a colon and a partition's number, the topic's name would be over %d bytes."
              .formatted(Limits.MAX_NAME_BYTES));
    }
    if (isPartition(name)) {
      throw new BrokerException(
          ErrorCode.CONFLICT,
          "'%s' is a partition of another topic, and can have none itself.".formatted(name));
    }
    for (int partition = from; partition < partitions; partition++) {
      if (topic(Layout.keyOf(name, partition)).exists()) {
        throw new BrokerException(
            ErrorCode.CONFLICT,
            "Partition %d needs the name '%s', which another topic has. Rename or delete that."
                .formatted(partition, Layout.keyOf(name, partition)));
      }
    }
    budget.admitPublish((partitions - from) * (PART_BYTES + groupBytes));
  }

  private Topic spread(Layout layout) {
    keyspace.layouts().put(layout);
    Topic topic = topic(layout.topic());
    for (int partition = 0; partition < layout.partitions(); partition++) {
      topic.getOrCreate(partition);
    }
    return topic;
  }

  public void delete(Name name) {
    Topic topic = get(name);
    if (topic.delayed() != null) {
      keyspace.delete(topic.delayedKey());
    }
    topic.streams().forEach(stream -> keyspace.delete(stream.key()));
    keyspace.layouts().remove(name);
  }

  /**
   * Creates a group on an existing topic.
   *
   * @param positions from {@link Topic#startingPoints}
   */
  public TopicGroup createGroup(Name topicName, Name name, List<EntryId> positions, Policy policy) {
    Topic topic = get(topicName);
    if (TopicGroup.find(this, topic, name) != null) {
      throw new BrokerException(
          ErrorCode.GROUP_EXISTS,
          "Topic '%s' already has a group '%s'.".formatted(topicName, name));
    }
    return addGroup(topic, name, positions, policy);
  }

  private TopicGroup addGroup(Topic topic, Name name, List<EntryId> positions, Policy policy) {
    budget.admitGroups((topic.partitions() - 1L) * (PART_BYTES + policy.memoryBytes()));
    // A partition that is made later would take the group from the others.
    List<Stream> streams =
        IntStream.range(0, topic.partitions()).mapToObj(topic::getOrCreate).toList();
    for (int partition = 0; partition < streams.size(); partition++) {
      Objects.requireNonNull(
              streams
                  .get(partition)
                  .createGroup(name, positions.get(partition), Group.UNKNOWN_READ_COUNT))
          .setPolicy(policy);
    }
    return Objects.requireNonNull(TopicGroup.find(this, topic, name));
  }

  public @Nullable TopicGroup findGroup(Name topic, Name name) {
    return TopicGroup.find(this, topic(topic), name);
  }

  public TopicGroup group(Name topic, Name name) {
    TopicGroup group = TopicGroup.find(this, get(topic), name);
    if (group == null) {
      throw noGroup(topic, name);
    }
    return group;
  }

  /**
   * Returns a group to take messages from. What is missing is created, the group at the oldest
   * message, so that consumers and producers may start in any order and miss nothing.
   */
  public TopicGroup join(Name topic, Name name) {
    TopicGroup group = findGroup(topic, name);
    if (group == null) {
      Topic whole = topic(topic);
      group =
          addGroup(
              whole, name, Collections.nCopies(whole.partitions(), EntryId.MIN), Policy.DEFAULT);
    }
    return group.complete();
  }

  public void deleteGroup(Name topic, Name name) {
    group(topic, name).parts().forEach(part -> part.stream().destroyGroup(name));
  }

  public static BrokerException noTopic(Name topic) {
    return new BrokerException(
        ErrorCode.TOPIC_NOT_FOUND, "There is no topic '%s'.".formatted(topic));
  }

  public static BrokerException noGroup(Name topic, Name name) {
    return new BrokerException(
        ErrorCode.GROUP_NOT_FOUND, "Topic '%s' has no group '%s'.".formatted(topic, name));
  }
}
