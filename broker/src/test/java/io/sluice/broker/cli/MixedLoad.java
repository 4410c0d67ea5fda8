package io.sluice.broker.cli;

import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.Admin;
import io.sluice.client.MessageId;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Subscription;
import io.sluice.producer.Producer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import redis.clients.jedis.exceptions.JedisConnectionException;

/**
 * Clients of every kind at work on one broker, in rounds that each end with a kill. The SDK calls
 * that a kill cuts off are retried on the next broker. The RESP connections just end.
 */
final class MixedLoad implements AutoCloseable {
  private static final int STEPS_BEFORE_KILL = 10;

  private final TopicLedger orders = new TopicLedger("orders", 4_000);
  private final TopicLedger archive = new TopicLedger("archive", 1_500_000);
  private final TopicLedger queue = new TopicLedger("queue", 100_000);
  private final TopicLedger left = new TopicLedger("left", 20_000);
  private final TopicLedger right = new TopicLedger("right", 100);
  private final List<TopicLedger> topics = List.of(orders, archive, queue, left, right);

  private final GroupLedger fetching = new GroupLedger(orders, "fetching");
  private final GroupLedger subscribing = new GroupLedger(orders, "subscribing");
  private final GroupLedger claiming = new GroupLedger(orders, "claiming");
  private final GroupLedger lagging = new GroupLedger(archive, "lagging");
  private final GroupLedger trimming = new GroupLedger(queue, "trimming");
  private final List<GroupLedger> groups =
      List.of(fetching, subscribing, claiming, lagging, trimming);

  private final int respPort;
  private final Random random;
  private final List<Producer> producers;
  private final Consumer consumer;

  /** Has the default deadline, so that nothing comes to it twice before a kill. */
  private final Consumer subscriber;

  private final Admin admin;

  private final List<Worker> workers = new ArrayList<>();
  private final AtomicLong archivedBytes = new AtomicLong();
  private final List<MessageId> handled = Collections.synchronizedList(new ArrayList<>());
  private Subscription subscription;
  private volatile boolean ending;
  private volatile MessageId trimSent = MessageId.START;
  private volatile MessageId trimConfirmed = MessageId.START;

  private record Worker(CompletableFuture<Void> done, AtomicInteger steps) {}

  MixedLoad(Broker.Ports ports, Random random) {
    String url = "sluice://127.0.0.1:" + ports.grpc();
    this.respPort = ports.resp();
    this.random = random;
    producers = List.of(Producer.connect(url), Producer.connect(url));
    consumer = Consumer.builder(url).ackDeadline(Duration.ofMillis(300)).connect();
    subscriber = Consumer.connect(url);
    admin = Admin.connect(url);
    topics.forEach(topic -> admin.createTopic(topic.name).join());
    groups.forEach(group -> admin.createGroup(group.topic.name, group.name).join());
  }

  /** Starts a round, and returns once every client is busy and this much has been archived. */
  void runUntil(long bytes) {
    ending = false;
    archivedBytes.set(0);
    subscribe();
    for (Producer producer : producers) {
      start(dice -> publish(producer, orders, 1 + dice.nextInt(20)));
    }
    start(dice -> archivedBytes.addAndGet(publish(producers.get(0), archive, 4)));
    start(dice -> fetch(fetching, 200, dice));
    int oldHalf = archive.size() / 2;
    start(dice -> fetch(lagging, lagging.ackCount() < oldHalf ? 4 : 0, dice));
    startResp((resp, dice) -> resp.addPipelined(orders, 1 + dice.nextInt(20)));
    startResp((resp, dice) -> resp.addPipelined(queue, 1 + dice.nextInt(8)));
    startResp((resp, dice) -> resp.addPair(left, right));
    startResp((resp, dice) -> resp.consume(claiming, dice));
    startResp(this::consumeAndTrim);

    eventually(
        () -> {
          subscription.stopped().getNow(null); // These throw what stopped them.
          workers.forEach(worker -> worker.done().getNow(null));
          assertThat(archivedBytes).hasValueGreaterThan(bytes);
          assertThat(subscription.acknowledged()).isPositive();
          workers.forEach(w -> assertThat(w.steps()).hasValueGreaterThan(STEPS_BEFORE_KILL));
        });
  }

  /** The calls under way when the broker dies are the round's last. */
  void kill(Program broker) {
    assertThat(broker.process.isAlive()).as("It runs. It said: %s", broker.errors()).isTrue();
    ending = true;
    broker.close();
    // Until it reconnects, a subscription's acks are confirmed in the order of handling.
    int confirmed = (int) subscription.acknowledged();
    subscribing.acked(List.copyOf(handled).subList(0, confirmed));
  }

  /** Waits for the retries on a restarted broker, and then holds it to all that was confirmed. */
  void check() {
    workers.forEach(worker -> worker.done().join());
    workers.clear();
    subscription.close();
    subscription.stopped().join();
    try (RespWork resp = new RespWork(respPort)) {
      assertThat(resp.trim(queue, trimConfirmed)).as("Trimmed entries that came back").isZero();
      trim(resp, trimSent);
      topics.forEach(topic -> topic.check(consumer, admin, random));
      groups.forEach(resp::check);
    }
    assertThat(left.storedSerials())
        .withFailMessage("A transaction was stored in part.")
        .isEqualTo(right.storedSerials());
  }

  void checkEveryMessage() {
    topics.forEach(topic -> topic.checkAll(consumer));
  }

  /** Shows that no part of the load stood idle. */
  void requireAllKindsOfWork() {
    groups.forEach(group -> assertThat(group.ackCount()).as("Acks by " + group.name).isPositive());
    assertThat(queue.size()).as("What trims left").isLessThan(queue.storedSerials().cardinality());
  }

  @Override
  public String toString() {
    return "%d messages and %d acks"
        .formatted(
            topics.stream().mapToInt(topic -> topic.storedSerials().cardinality()).sum(),
            groups.stream().mapToInt(GroupLedger::ackCount).sum());
  }

  private void subscribe() {
    handled.clear();
    subscription =
        subscriber.subscribe(
            orders.name,
            subscribing.name,
            message -> {
              delivered(subscribing, message);
              subscribing.acking(List.of(message.id()));
              handled.add(message.id());
            });
  }

  /** Returns the bytes published. */
  private static long publish(Producer producer, TopicLedger topic, int count) {
    List<byte[]> values = Stream.generate(topic::newValue).limit(count).toList();
    List<CompletableFuture<MessageId>> ids =
        values.stream().map(value -> producer.send(topic.name, value)).toList();
    for (int i = 0; i < count; i++) {
      topic.saw(ids.get(i).join(), values.get(i));
    }
    return values.stream().mapToLong(value -> value.length).sum();
  }

  /** Acks most of a batch, nacks some, and leaves a few to their deadlines. */
  private void fetch(GroupLedger group, int maxMessages, Random dice) {
    if (maxMessages == 0) {
      return;
    }
    List<Message> acks = new ArrayList<>();
    List<Message> nacks = new ArrayList<>();
    for (Message message :
        consumer.fetch(group.topic.name, group.name, maxMessages, Duration.ofMillis(20)).join()) {
      delivered(group, message);
      int roll = dice.nextInt(20);
      if (roll > 0) {
        (roll > 2 ? acks : nacks).add(message);
      }
    }
    List<MessageId> ids = acks.stream().map(Message::id).toList();
    group.acking(ids);
    consumer.ack(acks).join();
    group.acked(ids);
    consumer.nack(nacks, Duration.ofMillis(dice.nextInt(200))).join();
  }

  private static void delivered(GroupLedger group, Message message) {
    group.delivered(message.id(), message.value(), OptionalLong.of(message.attempt()));
  }

  private void consumeAndTrim(RespWork resp, Random dice) {
    resp.consume(trimming, dice);
    trim(resp, trimming.ackedBelow());
  }

  private void trim(RespWork resp, MessageId below) {
    trimSent = below;
    resp.trim(queue, below);
    trimConfirmed = below;
  }

  private void start(java.util.function.Consumer<Random> step) {
    start(step, () -> {});
  }

  private void startResp(BiConsumer<RespWork, Random> step) {
    RespWork resp = new RespWork(respPort);
    start(dice -> step.accept(resp, dice), resp::close);
  }

  private void start(java.util.function.Consumer<Random> step, Runnable cleanUp) {
    Random dice = new Random(random.nextLong());
    AtomicInteger steps = new AtomicInteger();
    Runnable work =
        () -> {
          try {
            for (; !ending; steps.incrementAndGet()) {
              step.accept(dice);
              pause(dice.nextInt(4));
            }
          } catch (JedisConnectionException e) {
            if (!ending) {
              throw e;
            }
          } finally {
            cleanUp.run();
          }
        };
    workers.add(new Worker(CompletableFuture.runAsync(work, MixedLoad::onNewThread), steps));
  }

  private static void onNewThread(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    thread.start();
  }

  /** Does not wait, since after a failure there may be no broker to finish the calls. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public void close() {
    ending = true;
    producers.forEach(Producer::closeAsync);
    consumer.closeAsync();
    subscriber.closeAsync();
    admin.closeAsync();
  }
}
