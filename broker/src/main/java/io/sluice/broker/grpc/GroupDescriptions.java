package io.sluice.broker.grpc;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Dispatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.DeadLetters;
import io.sluice.broker.topic.TopicGroup;
import io.sluice.broker.topic.Topics;
import io.sluice.protocol.Limits;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Sums a group up over its topic's partitions. */
final class GroupDescriptions {
  private GroupDescriptions() {}

  static io.sluice.v1.Group.Builder of(Topics topics, TopicGroup group, long nowMs) {
    Name deadLetters = DeadLetters.topicOf(topics, group.first());
    io.sluice.v1.Group.Builder sum =
        io.sluice.v1.Group.newBuilder()
            .setTopic(group.topic().name().toString())
            .setName(group.name().toString())
            .setPaused(group.first().isPaused())
            .setConsumerCount(consumerNames(group).size())
            .setDeadLetterTopic(deadLetters.toString())
            .setDeadLetters(topics.topic(deadLetters).length());
    if (group.first().hasPolicy()) {
      sum.setPolicy(Policies.toWire(group.first().policy()));
    }
    for (int partition = 0; partition < group.topic().partitions(); partition++) {
      Group part = group.in(partition);
      sum.addPositions(Fields.messageId(partition, part == null ? EntryId.MIN : part.position()));
      if (part == null) {
        Stream unread = group.topic().partition(partition);
        sum.setLag(sum.getLag() + (unread == null ? 0 : unread.length()));
      } else {
        sum.setLag(sum.getLag() + part.undelivered())
            .setPending(sum.getPending() + part.unacked())
            .setInFlight(sum.getInFlight() + part.inFlight())
            .setHeld(sum.getHeld() + part.pending().unownedCount())
            .setDelivered(sum.getDelivered() + part.counters().delivered())
            .setRedelivered(sum.getRedelivered() + part.counters().redelivered())
            .setAcked(sum.getAcked() + part.counters().acked())
            .setAtLimit(sum.getAtLimit() || Dispatch.isAtLimit(part, topics.bounds()))
            .setLagMs(Math.max(sum.getLagMs(), part.lagMs(nowMs)));
      }
    }
    return sum;
  }

  static io.sluice.v1.Group withConsumers(Topics topics, TopicGroup group, long nowMs) {
    io.sluice.v1.Group.Builder description = of(topics, group, nowMs);
    List<Group> parts = group.parts();
    consumerNames(group).stream()
        .limit(Limits.MAX_PAGE_ITEMS)
        .forEach(name -> description.addConsumers(describe(name, parts, nowMs)));
    return description.build();
  }

  private static Set<Name> consumerNames(TopicGroup group) {
    if (group.topic().partitions() == 1) {
      return group.first().consumers().keySet();
    }
    Set<Name> names = new TreeSet<>();
    group.parts().forEach(part -> names.addAll(part.consumers().keySet()));
    return names;
  }

  private static io.sluice.v1.GroupConsumer describe(Name name, List<Group> parts, long nowMs) {
    long pending = 0;
    long seenAtMs = 0;
    for (Group part : parts) {
      GroupConsumer consumer = part.consumer(name);
      if (consumer != null) {
        pending += consumer.pendingCount();
        seenAtMs = Math.max(seenAtMs, consumer.seenAtMs());
      }
    }
    return io.sluice.v1.GroupConsumer.newBuilder()
        .setName(name.toString())
        .setPending(pending)
        .setIdleMs(Math.max(0, nowMs - seenAtMs))
        .build();
  }
}
