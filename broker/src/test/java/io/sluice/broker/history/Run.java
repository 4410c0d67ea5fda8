package io.sluice.broker.history;

import static io.sluice.broker.history.Clients.LONG_DEADLINE;
import static io.sluice.broker.history.Handlers.ACK_DEADLINE;
import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.history.Subscriber.Kind;
import io.sluice.broker.testing.FaultyProxy;
import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.client.MessageId;
import io.sluice.client.Policy;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Page;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** Puts clients to work on a broker, causes faults, and returns the history. */
final class Run implements AutoCloseable {
  static final String TOPIC = "orders";

  /** Counts of partitions. With none of these does a key come back to a partition that it left. */
  private static final int[][] GROWTHS = {{2, 3, 6}, {3, 4, 8}, {1, 3, 6}, {2, 5, 10}};

  private static final int PRODUCERS = 4;
  private static final int MIN_HANDLINGS_PER_ROUND = 300;

  /** A group that finishes nothing for this long is stuck. */
  private static final long PATIENCE_US = 40_000_000;

  private final Random random;
  private final int[] growth;
  private final KillableBroker broker;
  private final Admin admin;
  private final Consumer reader;
  private final Clients clients;
  private final Senders senders = new Senders();
  private final List<Handlers> groups = new CopyOnWriteArrayList<>();
  private final List<History.Fault> faults = new ArrayList<>();
  private volatile int partitions;
  private boolean stuck;

  Run(Path directory, Random random) {
    this.random = random;
    growth = GROWTHS[random.nextInt(GROWTHS.length)];
    partitions = growth[0];
    broker = new KillableBroker(directory);
    admin = Admin.connect(broker.url());
    reader = Consumer.connect(broker.url());
    clients = new Clients(broker.ports, random);
  }

  /** Notes that a consumer is about to ask for messages, with the usual deadline. */
  static Handling.Source asking(String consumer) {
    return new Handling.Source(consumer, false, Clock.nowUs(), ACK_DEADLINE.toMillis() * 1000);
  }

  /** Starts consumers of every kind in four groups. */
  void startOrdered() {
    createTopic();
    Handlers subscribed = addGroup("subscribed", false, true);
    clients.addSubscriber(subscribed, Kind.CONCURRENT, LONG_DEADLINE);
    clients.addSubscriber(subscribed, Kind.BATCHES, LONG_DEADLINE);
    clients.addSubscriber(subscribed, Kind.ASYNC, ACK_DEADLINE);
    clients.addSubscriber(subscribed, Kind.SEQUENTIAL, ACK_DEADLINE);
    clients.addFetcher(subscribed);
    clients.addClaimer(subscribed);

    Handlers pulled = addGroup("pulled", false, true);
    for (int i = 0; i < 2; i++) {
      clients.addRedisWorker(pulled, () -> partitions);
      clients.addFetcher(pulled);
    }
    clients.addRedisClaimer(pulled, () -> partitions);

    Handlers mixed = addGroup("mixed", false, true);
    clients.addSubscriber(mixed, Kind.CONCURRENT, ACK_DEADLINE);
    clients.addSubscriber(mixed, Kind.SEQUENTIAL, LONG_DEADLINE);
    clients.addRedisWorker(mixed, () -> partitions);
    clients.addRedisWorker(mixed, () -> partitions);
    clients.addRedisClaimer(mixed, () -> partitions);

    Handlers committing = addGroup("committing", true, true);
    clients.addSubscriber(committing, Kind.TRANSFORM, LONG_DEADLINE);
    clients.addSubscriber(committing, Kind.TRANSFORM, ACK_DEADLINE);
    clients.addFetcher(committing);
    clients.addFetcher(committing);
    clients.addClaimer(committing);
    startProducers();
  }

  /** Starts one group whose policy has ordering switched off. */
  void startUnordered() {
    createTopic();
    Handlers unordered = addGroup("unordered", true, false);
    clients.addSubscriber(unordered, Kind.TRANSFORM, LONG_DEADLINE);
    clients.addFetcher(unordered);
    clients.addFetcher(unordered);
    startProducers();
  }

  /** Drops connections for at least so long, and until every group has got on with its work. */
  void dropConnections(Duration least) {
    long startUs = Clock.nowUs();
    List<Integer> before = groups.stream().map(Handlers::handlingCount).toList();
    List<String> names = List.copyOf(clients.proxies.keySet());
    while (!stuck
        && (Clock.nowUs() - startUs < least.toMillis() * 1000 || !haveAllWorkedSince(before))) {
      stuck = Clock.nowUs() - startUs > PATIENCE_US;
      pause(random.nextInt(300));
      drop(names.get(random.nextInt(names.size())));
      broker.requireAlive();
      clients.requireRunning();
    }
  }

  /** Tells whether a group has stopped working, so that more faults would show nothing. */
  boolean isStuck() {
    return stuck;
  }

  /** Takes the topic to its first or second larger count of partitions. */
  void addPartitions(int step) {
    admin.setPartitions(TOPIC, growth[step]).join();
    partitions = growth[step];
  }

  void killAndRestart(boolean fromCheckpoint) {
    if (fromCheckpoint) {
      broker.forceCheckpoint();
    }
    long startUs = Clock.nowUs();
    broker.kill();
    faults.add(new History.Fault(null, startUs, Clock.nowUs()));
    broker.restart();
  }

  /** Lets the groups finish, and stops the clients. */
  History finish() {
    clients.stopProducing();
    eventually(() -> assertThat(senders.areAllAnswered()).as("Every send has an answer").isTrue());
    eventually(
        () -> assertThat(admin.describeTopic(TOPIC).join().delayed()).as("Delayed").isZero());
    long least = Long.MAX_VALUE;
    for (long progressUs = Clock.nowUs(); least > 0 && Clock.nowUs() - progressUs < PATIENCE_US; ) {
      pause(50);
      clients.requireRunning();
      long left = groups.stream().mapToLong(this::unfinished).sum();
      progressUs = left < least ? Clock.nowUs() : progressUs;
      least = Math.min(least, left);
    }
    clients.stopConsuming();
    return history();
  }

  /** Returns the history so far. It is consistent only once the clients have stopped. */
  History history() {
    return new History(
        senders.sends(),
        readAll(TOPIC, Run::stored),
        List.copyOf(faults),
        groups.stream().map(this::historyOf).toList());
  }

  @Override
  public void close() throws IOException {
    try (broker;
        admin;
        reader) {
      clients.close();
    }
  }

  private void createTopic() {
    admin.createTopic(TOPIC, partitions).join();
    admin.setDedupWindow(TOPIC, Duration.ofHours(1)).join();
  }

  private Handlers addGroup(String name, boolean commits, boolean ordered) {
    Policy policy =
        Policy.EMPTY
            .withOrdered(ordered)
            .withAckDeadline(ACK_DEADLINE)
            .withMaxAttempts(Handlers.MAX_ATTEMPTS)
            .withBackoff(Duration.ofMillis(random.nextInt(1, 40)));
    if (random.nextInt(3) == 0) {
      policy = policy.withMaxInFlight(random.nextInt(10, 40)).withMaxHeld(random.nextInt(20, 80));
    }
    admin.createGroup(TOPIC, name, policy).join();
    Handlers handlers = new Handlers(name, commits, random.nextLong());
    if (commits) {
      admin.createTopic(handlers.outputTopic(), 3).join();
    }
    groups.add(handlers);
    return handlers;
  }

  private void startProducers() {
    IntSupplier backlog =
        () ->
            senders.messages()
                - groups.stream().mapToInt(Handlers::messagesSeen).min().orElseThrow();
    for (int i = 0; i < PRODUCERS; i++) {
      clients.addProducer(senders, backlog);
    }
  }

  private boolean haveAllWorkedSince(List<Integer> before) {
    return IntStream.range(0, groups.size())
        .allMatch(i -> groups.get(i).handlingCount() >= before.get(i) + MIN_HANDLINGS_PER_ROUND);
  }

  /** Cuts a client's connections, most often after they have lost data in one direction. */
  private void drop(String client) {
    FaultyProxy proxy = clients.proxies.get(client);
    long startUs = Clock.nowUs();
    switch (random.nextInt(3)) {
      case 0 -> proxy.loseReplies();
      case 1 -> proxy.loseRequests();
      default -> proxy.cut();
    }
    pause(random.nextInt(120));
    proxy.cut();
    faults.add(new History.Fault(client, startUs, Clock.nowUs()));
  }

  private long unfinished(Handlers group) {
    GroupInfo info = admin.describeGroup(TOPIC, group.group).join();
    return info.lag() + info.pending();
  }

  private History.Group historyOf(Handlers group) {
    GroupInfo info = admin.describeGroup(TOPIC, group.group).join();
    return new History.Group(
        group.group,
        Handlers.MAX_ATTEMPTS,
        group.handlings(),
        group.claims(),
        info.deadLetters() == 0 ? List.of() : readAll(info.deadLetterTopic(), Run::deadLetter),
        group.commits ? readAll(group.outputTopic(), Run::output) : null,
        unfinished(group));
  }

  private <T> List<T> readAll(String topic, Function<Message, T> convert) {
    List<T> all = new ArrayList<>();
    for (Optional<MessageId> next = Optional.of(MessageId.START); next.isPresent(); ) {
      Page<Message> page = reader.read(topic, next.get(), 10_000).join();
      page.items().stream().map(convert).forEach(all::add);
      next = page.next();
    }
    return all;
  }

  private static History.Stored stored(Message message) {
    return new History.Stored(message.valueAsString(), message.keyAsString(), message.id());
  }

  private static History.Output output(Message message) {
    return new History.Output(
        stored(message), Long.parseLong(message.header("attempt").valueAsString()));
  }

  private static History.DeadLetter deadLetter(Message message) {
    return new History.DeadLetter(
        message.valueAsString(),
        Integer.parseInt(message.header("sluice-attempts").valueAsString()),
        message.header("sluice-error").valueAsString(),
        stored(message).atUs());
  }
}
