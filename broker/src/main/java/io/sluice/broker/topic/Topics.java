package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.ProducerTable.Source;
import io.sluice.broker.topic.ProducerTable.StoredBatch;
import org.jspecify.annotations.Nullable;

/**
 * One database, seen as topics. A topic is the stream whose key is its name. Every refusal is a
 * {@link BrokerException}.
 */
public final class Topics {
  /** Where a published batch is. */
  public record Published(EntryId first, int count, boolean duplicate) {}

  private final Keyspace keyspace;
  private final ProducerTable producers;
  private final Budget budget;

  Topics(Keyspace keyspace, ProducerTable producers, Budget budget) {
    this.keyspace = keyspace;
    this.producers = producers;
    this.budget = budget;
  }

  public Keyspace keyspace() {
    return keyspace;
  }

  /** Stores a batch under new IDs, and creates the topic if it is missing. */
  public Published publish(Name topic, EntryBatch batch, long nowMs) {
    MessageFields.checkSize(batch.mostFieldBytes(), batch.mostFields());
    admit(batch, nowMs);
    Stream stream = keyspace.getOrCreate(topic);
    EntryId first = stream.nextId(nowMs, batch.count());
    if (first == null) {
      throw new BrokerException(
          ErrorCode.IDS_EXHAUSTED,
          "Topic '%s' has used up its IDs: the last was %s.".formatted(topic, stream.lastId()));
    }
    stream.append(first, batch.count(), batch.packed(), keyspace.nodeLimits());
    return new Published(first, batch.count(), false);
  }

  /** The same, unless this producer has already stored this sequence. */
  public Published publishOnce(
      Name producer, Name topic, long sequence, EntryBatch batch, long nowMs) {
    Source source = new Source(keyspace.database(), producer, topic);
    StoredBatch repeated = producers.findRepeated(source, sequence, batch.count());
    if (repeated != null) {
      return new Published(repeated.first(), repeated.count(), true);
    }
    Published published = publish(topic, batch, nowMs);
    producers.remember(source, new StoredBatch(sequence, published.first(), batch.count(), nowMs));
    return published;
  }

  /** Checks that there is room for a batch. */
  public void admit(EntryBatch batch, long nowMs) {
    producers.forgetQuietSources(nowMs);
    budget.admitPublish(batch.packedBytes());
  }

  /** Copies a stream from any database. Its subscriptions stay with the original. */
  public void copy(Stream source, Name topic) {
    budget.admitCopy(source);
    Deliveries.dismissSubscribers(keyspace.copy(source, topic));
  }

  /** Gives a stream another key, in place of any that is there. */
  public void rename(Stream stream, Name topic) {
    if (topic.length() > stream.key().length()) {
      budget.admitDelivery();
    }
    keyspace.rename(stream, topic);
  }

  public Stream create(Name topic) {
    if (keyspace.get(topic) != null) {
      throw new BrokerException(
          ErrorCode.TOPIC_EXISTS, "Topic '%s' already exists.".formatted(topic));
    }
    budget.admitPublish(0);
    return keyspace.getOrCreate(topic);
  }

  public Stream get(Name topic) {
    Stream stream = keyspace.get(topic);
    if (stream == null) {
      throw noTopic(topic);
    }
    return stream;
  }

  public void delete(Name topic) {
    if (!keyspace.delete(topic)) {
      throw noTopic(topic);
    }
  }

  /**
   * Creates a group on an existing topic.
   *
   * @param position the ID after which it reads, or null for the topic's last
   */
  public Group createGroup(Name topic, Name name, @Nullable EntryId position) {
    Stream stream = get(topic);
    budget.admitDelivery();
    Group group =
        stream.createGroup(
            name, position == null ? stream.lastId() : position, Group.UNKNOWN_READ_COUNT);
    if (group == null) {
      throw new BrokerException(
          ErrorCode.GROUP_EXISTS, "Topic '%s' already has a group '%s'.".formatted(topic, name));
    }
    return group;
  }

  public Group group(Name topic, Name name) {
    Group group = get(topic).group(name);
    if (group == null) {
      throw noGroup(topic, name);
    }
    return group;
  }

  /**
   * Returns a group to take messages from. What is missing is created, the group at the oldest
   * message, so that consumers and producers may start in any order and miss nothing.
   */
  public Group join(Name topic, Name name) {
    if (keyspace.group(topic, name) == null) {
      budget.admitDelivery();
      keyspace.getOrCreate(topic).createGroup(name, EntryId.MIN, Group.UNKNOWN_READ_COUNT);
    }
    return group(topic, name);
  }

  public void deleteGroup(Name topic, Name name) {
    if (!get(topic).destroyGroup(name)) {
      throw noGroup(topic, name);
    }
  }

  /** Refuses a group that has been deleted, or has left the topic, since the caller found it. */
  public void requireStillThere(Name topic, Group group) {
    if (keyspace.get(topic) != group.stream()) {
      throw noTopic(topic);
    }
    if (group.isDiscarded()) {
      throw noGroup(topic, group.name());
    }
  }

  private static BrokerException noTopic(Name topic) {
    return new BrokerException(
        ErrorCode.TOPIC_NOT_FOUND, "There is no topic '%s'.".formatted(topic));
  }

  private static BrokerException noGroup(Name topic, Name name) {
    return new BrokerException(
        ErrorCode.GROUP_NOT_FOUND, "Topic '%s' has no group '%s'.".formatted(topic, name));
  }
}
