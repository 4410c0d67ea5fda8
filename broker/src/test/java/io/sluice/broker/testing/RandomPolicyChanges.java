package io.sluice.broker.testing;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Ask;
import io.sluice.broker.delivery.Consumers;
import io.sluice.broker.delivery.PolicyClaims;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.delivery.Upkeep;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.ClaimTerms;
import io.sluice.broker.stream.Claims;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.FieldFilter;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.PendingRun;
import io.sluice.broker.stream.Policy;
import io.sluice.broker.stream.References;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Tile;
import io.sluice.broker.stream.Trim;
import io.sluice.broker.topic.Commit;
import io.sluice.broker.topic.DeadLetters;
import io.sluice.broker.topic.MessageBatch;
import io.sluice.broker.topic.Redrive;
import io.sluice.broker.topic.Topic;
import io.sluice.broker.topic.TopicGroup;
import io.sluice.broker.topic.Topics;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;

/** Random operations on a topic with keys, partitions, delays, and groups that have a policy. */
final class RandomPolicyChanges {
  private static final Name TOPIC = Name.of("keyed");

  private final Random random;
  private Topics topics;
  private long nowMs;
  private long sequence;

  RandomPolicyChanges(Random random) {
    this.random = random;
  }

  void step(Engine engine, Topics newTopics) {
    topics = newTopics;
    nowMs = engine.nowMs();
    TopicGroup group = topics.join(TOPIC, name("group", 2));
    Group part = group.in(random.nextInt(group.topic().partitions()));
    Name consumer = name("consumer", 3);
    switch (random.nextInt(24)) {
      case 0, 1, 2, 3, 4 -> publish();
      case 5, 6, 7, 8, 9 ->
          Delivered.fetch(
              group,
              new Ask(consumer, 0, 1 + random.nextInt(4), random.nextBoolean()),
              1 + random.nextInt(20),
              nowMs);
      case 10, 11, 12 -> settle(Settlement.ACK, part);
      case 13, 14 -> settle(Settlement.fail(OptionalLong.empty(), name("error", 2), nowMs), part);
      case 15 -> settle(Settlement.bury(name("error", 2), nowMs), part);
      case 16 ->
          settle(
              random.nextBoolean() ? Settlement.release(5, nowMs) : Settlement.extend(0, nowMs),
              part);
      case 17 -> Consumers.dismissLost(part, consumer);
      case 18 -> claim(part, consumer);
      case 19 -> redrive(group);
      case 20 -> group.setPolicy(policy(), nowMs);
      case 21 -> group.setPaused(random.nextInt(4) == 0);
      case 22 ->
          Trim.toLength(random.nextInt(30), false, Trim.NO_LIMIT, References.KEEP)
              .apply(part.stream());
      default -> changeShape(group.topic(), part);
    }
  }

  private void publish() {
    MessageBatch batch = new MessageBatch(new EntryBatch());
    for (int left = 1 + random.nextInt(15); left > 0; left--) {
      batch.entries().beginEntry();
      batch
          .entries()
          .addField(Name.of("value"), Name.of("v".repeat(random.nextInt(100)) + random.nextInt(3)));
      if (random.nextInt(5) > 0) {
        batch.entries().addField(Name.of("key"), name("key", 6));
      }
      batch.entries().addField(Name.of("kind"), name("kind", 3));
      batch.entries().endEntry();
      if (random.nextInt(5) == 0) {
        batch.setExtras(
            new MessageBatch.Extras(
                random.nextBoolean() ? Name.EMPTY : name("id", 9),
                nowMs + random.nextInt(3) * random.nextLong(9000)));
      }
    }
    topics
        .newCommit()
        .publish(new Commit.Output(TOPIC, Name.of("producer"), ++sequence, batch))
        .apply(nowMs);
  }

  private void settle(Settlement settlement, Group group) {
    PendingRun run = group.pending().first(EntryId.MIN, PendingFilter.ALL);
    for (int skips = random.nextInt(4); run != null && skips > 0; skips--) {
      run = group.pending().after(run, PendingFilter.ALL);
    }
    if (run != null) {
      settlement.apply(
          group,
          new Settlement.Receipt(
              Tile.ofMask(run.first(), 1 | random.nextInt(256)), random.nextInt(2)),
          (outcome, count) -> {});
    }
  }

  private void claim(Group group, Name consumer) {
    ClaimTerms terms =
        PolicyClaims.withDeadline(group, consumer, 0, 0, random.nextBoolean(), nowMs);
    Claims.autoClaim(group, consumer, EntryId.MIN, 5, terms, nowMs, (entry, count) -> true);
  }

  private void redrive(TopicGroup group) {
    Stream letters = topics.topic(DeadLetters.topicOf(topics, group.first())).partition(0);
    if (letters != null) {
      Redrive.run(topics, group, letters, EntryId.MIN, EntryId.MAX, 1 + random.nextInt(5));
    }
  }

  private Policy policy() {
    FieldFilter filter =
        random.nextInt(4) > 0
            ? FieldFilter.ALL
            : new FieldFilter(new TreeMap<>(Map.of(Name.of("kind"), List.of(name("kind", 3)))));
    return new Policy(
        1 + random.nextInt(5000),
        1 + random.nextInt(3),
        random.nextInt(100),
        1000,
        5 + random.nextInt(100),
        5 + random.nextInt(100),
        random.nextInt(5) > 0,
        Name.of(random.nextInt(5) > 0 ? "key" : "kind"),
        filter,
        random.nextInt(3) * 5000L);
  }

  private void changeShape(Topic topic, Group group) {
    switch (random.nextInt(8)) {
      case 0 -> topics.delete(TOPIC);
      case 1, 2 -> Upkeep.seek(group, random.nextBoolean() ? EntryId.MIN : group.stream().lastId());
      case 3 -> topics.keyspace().delete(group.stream().key());
      default -> topics.grow(TOPIC, Math.min(4, topic.partitions() + 1));
    }
  }

  private Name name(String kind, int choices) {
    return Name.of(kind + random.nextInt(choices));
  }
}
