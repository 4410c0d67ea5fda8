package io.sluice.broker.testing;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Consumers;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.ClaimTerms;
import io.sluice.broker.stream.Claims;
import io.sluice.broker.stream.Deletions;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupReads;
import io.sluice.broker.stream.IdempotentIds;
import io.sluice.broker.stream.IdleReads;
import io.sluice.broker.stream.Nack;
import io.sluice.broker.stream.References;
import io.sluice.broker.stream.Retention;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Trim;
import io.sluice.broker.topic.Topics;
import io.sluice.broker.user.Grant;
import io.sluice.broker.user.PasswordHash;
import io.sluice.broker.user.Right;
import io.sluice.broker.user.User;
import io.sluice.broker.user.Users;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;

/** Random operations on a few topics, which between them write every kind of effect. */
public final class RandomChanges {
  private final Random random;
  private final RandomPolicyChanges policies;
  private final List<EntryId> ids = new ArrayList<>(List.of(EntryId.MIN));
  private Engine engine;
  private Topics topics;
  private long sequence;

  public RandomChanges(Random random) {

    this.random = random;
    this.policies = new RandomPolicyChanges(random);
  }

  /** Call this inside an operation. It keeps to databases 0 and 9. */
  public void step(Engine newEngine) {
    engine = newEngine;
    Name topic = name("topic", 2);
    topics = engine.topics(random.nextInt(5) == 0 ? 9 : 0);
    if (random.nextInt(50) == 0) {
      changeUser(engine.state().users(), name("user", 3).toString());
    } else if (random.nextInt(4) == 0) {
      publish(topic);
    } else if (random.nextInt(6) == 0) {
      changeKey(topics.keyspace(), topics.keyspace().getOrCreate(topic));
    } else if (random.nextBoolean()) {
      policies.step(engine, topics);
    } else {
      Name group = name("group", 2);
      if (topics.findGroup(topic, group) == null) {
        topics.join(topic, group).removePolicy();
      }
      changeGroup(topics.group(topic, group).first(), name("consumer", 3));
    }
  }

  private void changeUser(Users users, String user) {
    if (random.nextInt(3) == 0) {
      users.remove(user);
      return;
    }
    PasswordHash password =
        new PasswordHash(1 + random.nextInt(999_999), name("salt", 99), name("hash", 99));
    List<Grant> grants =
        Arrays.stream(Right.values())
            .filter(right -> random.nextBoolean())
            .map(right -> new Grant(right, name("*topic", 9)))
            .toList();
    users.put(new User(user, random.nextBoolean() ? null : password, grants));
  }

  private void changeKey(Keyspace keyspace, Stream stream) {
    long nowMs = engine.nowMs();
    Name other = name("topic", 3);
    boolean same = other.equals(stream.key());
    IdempotentIds.Token token = new IdempotentIds.Token(name("producer", 2), name("token", 5));
    switch (same ? random.nextInt(12) : 12 + random.nextInt(6)) {
      case 0 -> keyspace.delete(stream.key());
      case 1 -> keyspace.clear();
      case 2, 3, 4 -> keyspace.setExpiry(stream, nowMs + random.nextInt(300_000));
      case 5 -> keyspace.setExpiry(stream, Keyspace.NO_EXPIRY);
      case 6, 7 -> engine.topics(9 - keyspace.database()).copy(stream, other);
      case 8 ->
          stream.idempotentIds().setWindow(new IdempotentIds.Window(1 + random.nextInt(99), 2));
      case 9 -> stream.idempotentIds().countDuplicate();
      case 10, 14 ->
          stream.setRetention(
              new Retention(
                  random.nextInt(3) * 2000L,
                  random.nextInt(3) * 4000L,
                  1 + random.nextInt(200),
                  random.nextBoolean(),
                  random.nextBoolean(),
                  random.nextBoolean()));
      case 15 -> stream.setOrigin(name("origin", 2));
      case 12 -> keyspace.rename(stream, other);
      case 13 -> topics.copy(stream, other);
      default ->
          stream.idempotentIds().remember(new IdempotentIds.Use(token, stream.lastId(), nowMs));
    }
  }

  private void publish(Name topic) {
    String[] values = new String[1 + random.nextInt(12)];
    for (int i = 0; i < values.length; i++) {
      values[i] = "v".repeat(random.nextInt(400)) + random.nextInt();
    }
    EntryId first =
        Batches.publishOnce(
                topics, name("producer", 2), topic, ++sequence, Batches.of(values), engine.nowMs())
            .first();
    for (int i = 0; i < values.length; i++) {
      ids.add(first.plus(i));
    }
  }

  private void changeGroup(Group group, Name consumer) {
    long nowMs = engine.nowMs();
    Stream stream = group.stream();
    EntryId id = ids.get(Math.max(0, ids.size() - 1 - random.nextInt(60)));
    int count = 1 + random.nextInt(15);
    References references = List.of(References.values()).get(random.nextInt(3));
    switch (random.nextInt(20)) {
      case 0, 1, 2, 3 -> Delivered.fetch(engine, group, consumer, count);
      case 4 ->
          GroupReads.readNew(group, consumer, count, Delivery.NEVER_DUE, nowMs, (e, n) -> true);
      case 5 -> GroupReads.readHistory(group, consumer, id, 9, nowMs, (e, n) -> true, e -> true);
      case 6, 7 -> settle(Settlement.ACK, group, id, count);
      case 8 -> settle(Settlement.fail(OptionalLong.empty(), Name.EMPTY, nowMs), group, id, count);
      case 9 -> settle(Settlement.extend(5_000, nowMs), group, id, count);
      case 10 -> {
        ClaimTerms terms = ClaimTerms.redelivery(100, nowMs, nowMs + 9);
        Claims.autoClaim(group, consumer, id, count, terms, nowMs, (e, n) -> true);
      }
      case 11 -> Nack.FATAL.apply(group, id, true);
      case 12 -> Deletions.delete(stream, id, references);
      case 13 -> Trim.toLength(20L + count, random.nextBoolean(), 50, references).apply(stream);
      case 14 -> Consumers.dismiss(group, consumer);
      case 15 -> group.deleteConsumer(consumer);
      case 16 -> group.moveTo(id, Group.UNKNOWN_READ_COUNT);
      case 17 -> IdleReads.read(group, consumer, 100, count, nowMs, (e, idle, n) -> true);
      case 18 -> {
        if (random.nextInt(3) == 0) {
          scatterPending(group, consumer);
        }
      }
      default -> {
        if (random.nextInt(3) == 0) {
          stream.destroyGroup(group.name());
        }
      }
    }
  }

  /** Leaves more runs pending than one page holds. */
  private void scatterPending(Group group, Name consumer) {
    String[] values = new String[300];
    Arrays.fill(values, "");
    EntryId first =
        Batches.publish(topics, group.stream().key(), Batches.of(values), engine.nowMs());
    GroupReads.readNew(
        group, consumer, Integer.MAX_VALUE, engine.nowMs(), engine.nowMs(), (e, n) -> true);
    for (int i = 0; i < values.length; i += 2) {
      group.release(first.plus(i), 1);
    }
  }

  private static void settle(Settlement settlement, Group group, EntryId first, int count) {
    settlement.apply(group, new Settlement.Receipt(first, count, 0), (outcome, messages) -> {});
  }

  private Name name(String kind, int choices) {
    return Name.of(kind + random.nextInt(choices));
  }
}
