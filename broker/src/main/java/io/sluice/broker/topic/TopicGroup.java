package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Ask;
import io.sluice.broker.delivery.Dispatch;
import io.sluice.broker.delivery.MessageSink;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.delivery.Upkeep;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Policy;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Stream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A group across a topic's partitions. Consumers share them all, so none is ever assigned. */
public final class TopicGroup {
  private final Topics topics;
  private final Name name;

  /** Its part in the lowest partition that has one. The group lives for as long as this does. */
  private final Group first;

  private Topic topic;
  private @Nullable Group[] parts;

  /** The key under which each part was found. */
  private @Nullable Name[] keys;

  private TopicGroup(Topics topics, Topic topic, Group first) {
    this.topics = topics;
    this.name = first.name();
    this.first = first;
    this.topic = topic;
    this.parts = new Group[topic.partitions()];
    this.keys = new Name[topic.partitions()];
  }

  static @Nullable TopicGroup find(Topics topics, Topic topic, Name name) {
    for (int partition = 0; partition < topic.partitions(); partition++) {
      Stream stream = topic.partition(partition);
      Group group = stream == null ? null : stream.group(name);
      if (group != null) {
        return new TopicGroup(topics, topic, group);
      }
    }
    return null;
  }

  public Name name() {
    return name;
  }

  public Topic topic() {
    return topic;
  }

  public Group first() {
    return first;
  }

  /** Returns null if there is no such partition, or the group is not in it. */
  public @Nullable Group in(int partition) {
    if (partition < 0 || partition >= parts.length) {
      return null;
    }
    if (parts[partition] == null) {
      Stream stream = topic.partition(partition);
      parts[partition] = stream == null ? null : stream.group(name);
      keys[partition] = stream == null ? null : stream.key();
    }
    return parts[partition];
  }

  public List<Group> parts() {
    List<Group> found = new ArrayList<>(parts.length);
    for (int partition = 0; partition < parts.length; partition++) {
      Group group = in(partition);
      if (group != null) {
        found.add(group);
      }
    }
    return found;
  }

  /** Adds the group to the partitions that lack it, at their oldest message. */
  public TopicGroup complete() {
    for (int partition = 0; partition < parts.length; partition++) {
      if (in(partition) == null) {
        topics.budget().admitDelivery();
        Stream stream = topic.getOrCreate(partition);
        if (stream.group(name) == null) {
          Topic.addGroupLike(first, stream);
        }
        in(partition);
      }
    }
    return first == in(0) ? this : Objects.requireNonNull(find(topics, topic, name)).complete();
  }

  /**
   * Brings one that has been kept between operations up to date, or refuses if it has been deleted
   * or has left its topic. Tells whether its partitions have changed.
   */
  public boolean refresh() {
    Topic now = topics.topic(topic.name());
    if (now.partition(0) != first.stream()) {
      throw Topics.noTopic(topic.name());
    }
    if (first.isDiscarded()) {
      throw Topics.noGroup(topic.name(), name);
    }
    boolean changed = now.layout() != topic.layout();
    for (int partition = 0; partition < parts.length; partition++) {
      Group part = parts[partition];
      if (part != null && part.isDiscarded() && !part.stream().isDiscarded()) {
        throw Topics.noGroup(topic.name(), name);
      }
      changed |= part == null || part.isDiscarded() || !part.stream().key().equals(keys[partition]);
    }
    if (changed) {
      topic = now;
      parts = new Group[now.partitions()];
      keys = new Name[now.partitions()];
      complete();
    }
    return changed;
  }

  /** Fills the sink from the partitions in turn. While the sink is empty it may be put off. */
  public void fetch(Ask ask, long nowMs, MessageSink sink) {
    int wanted = sink.room();
    int start = parts.length == 1 ? 0 : Dispatch.of(first).nextTurn() % parts.length;
    Group refused = null;
    for (int step = 0; step < parts.length && sink.room() > 0; step++) {
      int partition = (start + step) % parts.length;
      Group group = Objects.requireNonNull(in(partition));
      Dispatch dispatch = Dispatch.of(group);
      sink.enterPartition(partition);
      if (sink.room() == wanted) {
        Prefetch prefetch = new Prefetch(sink.maxBytes());
        dispatch.plan(ask.consumer(), wanted, topics.bounds(), nowMs, prefetch);
        prefetch.load();
      }
      dispatch.deliver(ask, topics.bounds(), nowMs, sink);
      if (!topics.budget().hasRoomForDelivery(group) && dispatch.mayRead(topics.bounds(), nowMs)) {
        refused = group;
      }
    }
    if (refused != null && sink.room() == wanted) {
      topics.budget().admitDelivery(refused);
    }
  }

  /** Applies a receipt. One for a partition that the group is not in names nothing pending. */
  public void settle(
      Settlement settlement,
      int partition,
      Settlement.Receipt receipt,
      Settlement.Outcomes outcomes) {
    Group group = in(partition);
    if (group != null) {
      settlement.apply(group, receipt, outcomes);
    } else {
      receipt.ids().forEach(ids -> outcomes.add(Settlement.Outcome.NOT_PENDING, ids.count()));
    }
  }

  public void setPolicy(Policy policy, long nowMs) {
    if (!first.hasPolicy() || policy.memoryBytes() > first.policy().memoryBytes()) {
      topics.budget().admitGroups((long) parts.length * policy.memoryBytes());
    }
    complete().parts().forEach(group -> Upkeep.setPolicy(group, policy, nowMs));
  }

  /** Redis workers would never be given what waits under the policy. */
  public void removePolicy() {
    long pending =
        parts().stream().filter(Group::hasPolicy).mapToLong(group -> group.pending().count()).sum();
    if (pending > 0) {
      throw new BrokerException(
          ErrorCode.CONFLICT,
          "Group '%s' has %d messages pending under its policy. Let them finish, then remove it."
              .formatted(name, pending));
    }
    for (Group group : parts()) {
      group.setPolicy(null);
      Dispatch.of(group).forgetOrder();
    }
  }

  public void setPaused(boolean paused) {
    parts().forEach(group -> group.setPaused(paused));
  }
}
