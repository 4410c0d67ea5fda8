package io.sluice.broker.clients;

import static io.sluice.broker.clients.StreamClient.BATCH_SIZE;
import static io.sluice.broker.clients.StreamClient.GROUP;
import static io.sluice.broker.clients.StreamClient.POLL_TIMEOUT;
import static io.sluice.broker.clients.StreamClient.STREAM;
import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static java.util.concurrent.CompletableFuture.runAsync;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.sluice.broker.clients.StreamClient.ConsumerFacts;
import io.sluice.broker.clients.StreamClient.Delivery;
import io.sluice.broker.clients.StreamClient.GroupFacts;
import io.sluice.broker.clients.StreamClient.Message;
import io.sluice.broker.clients.StreamClient.PendingTotals;
import io.sluice.broker.clients.StreamClient.StreamFacts;
import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.RespSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What every Redis library must be able to do, in both versions of the protocol. */
@ParameterizedClass(name = "RESP{0}")
@ValueSource(ints = {2, 3})
abstract class ClientScenarios<C extends StreamClient> extends BrokerFixture {
  private static final Executor NEW_THREAD = task -> new Thread(task).start();
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final long IDLE_MS = 30;

  @Parameter int respVersion;
  C client;

  abstract C open(ClientSettings settings);

  @BeforeEach
  void createGroup() {
    client = closeLater(connect());
    client.createGroup();
  }

  @Test
  void workersProcessAndAckEveryMessageOnce() throws Exception {
    List<String> names = List.of("ann", "bob", "cat");
    Queue<Message> acked = new ConcurrentLinkedQueue<>();
    Phaser allBusy = new Phaser(names.size());
    closeLater(allBusy::forceTermination);
    CompletableFuture<Void> stop = new CompletableFuture<>();
    closeLater(() -> stop.complete(null));
    List<CompletableFuture<Void>> workers = new ArrayList<>();
    for (String name : names) {
      C worker = closeLater(connect());
      Consumer<Message> handler =
          message -> {
            // Each holds its first message until all have one, so none can take the whole stream.
            if (allBusy.getPhase() == 0) {
              allBusy.arriveAndAwaitAdvance();
            }
            assertThat(worker.ack(message.id())).as("acks of %s", message).isOne();
            acked.add(message);
          };
      workers.add(runAsync(() -> worker.work(name, handler, stop), NEW_THREAD));
    }

    List<String> bodies = bodies(90);
    List<String> ids = new ArrayList<>();
    bodies.subList(0, 30).forEach(body -> ids.add(client.publish(body)));
    ids.addAll(client.publishInPipeline(bodies.subList(30, 60)));
    ids.addAll(client.publishInTransaction(bodies.subList(60, 90)));
    eventually(
        () -> {
          workers.forEach(worker -> worker.getNow(null)); // Throws what ended a worker early.
          assertThat(acked).hasSizeGreaterThanOrEqualTo(bodies.size());
        });
    stop.complete(null);
    for (CompletableFuture<Void> worker : workers) {
      worker.get(PATIENCE.toSeconds(), SECONDS);
    }

    assertThat(acked).containsExactlyInAnyOrderElementsOf(messages(ids, bodies));
    assertThat(client.groups()).containsExactly(new GroupFacts(GROUP, 3, 0, ids.get(89)));
  }

  @Test
  void anotherWorkerClaimsWhatADeadOneLeftPending() {
    List<Message> sent = publish(3);
    try (C doomed = connect()) {
      assertThat(doomed.read("doomed", PATIENCE)).isEqualTo(sent);
      assertThat(doomed.ack(sent.get(0).id())).isOne();
    }
    assertThat(client.read("heir", Duration.ofMillis(1))).isEmpty();
    assertThat(client.claim("heir", Duration.ofHours(1))).isEmpty();

    pause(2 * IDLE_MS);
    assertThat(client.claim("heir", Duration.ofMillis(IDLE_MS))).isEqualTo(sent.subList(1, 3));
    assertThat(client.pending())
        .extracting(Delivery::id, Delivery::consumer, Delivery::attempts)
        .containsExactly(tuple(sent.get(1).id(), "heir", 2L), tuple(sent.get(2).id(), "heir", 2L));

    assertThat(sent).map(message -> client.ack(message.id())).containsExactly(0L, 1L, 1L);
    assertThat(client.pending()).isEmpty();
  }

  @Test
  void parsesWhatXinfoAndXpendingReport() {
    List<Message> sent = publish(BATCH_SIZE + 2);
    Message last = sent.get(BATCH_SIZE + 1);
    assertThat(client.read("ann", PATIENCE)).hasSize(BATCH_SIZE);
    assertThat(client.read("bob", PATIENCE)).hasSize(2);
    sent.subList(0, BATCH_SIZE - 1).forEach(message -> client.ack(message.id()));
    List<String> held = sent.stream().skip(BATCH_SIZE - 1).map(Message::id).toList();
    Message unread = new Message(client.publish("unread"), "unread");
    pause(2 * IDLE_MS);

    assertThat(client.stream())
        .isEqualTo(new StreamFacts(sent.size() + 1, 1, unread.id(), sent.get(0), unread));
    assertThat(client.groups()).containsExactly(new GroupFacts(GROUP, 2, 3, last.id()));
    assertThat(client.consumers())
        .allSatisfy(consumer -> assertThat(consumer.idleMs()).isBetween(IDLE_MS, 60_000L))
        .extracting(ConsumerFacts::name, ConsumerFacts::pending)
        .containsExactly(tuple("ann", 1L), tuple("bob", 2L));
    assertThat(client.pendingTotals())
        .isEqualTo(new PendingTotals(3, held.get(0), last.id(), Map.of("ann", 1L, "bob", 2L)));
    assertThat(client.pending())
        .allSatisfy(delivery -> assertThat(delivery.idleMs()).isBetween(IDLE_MS, 60_000L))
        .extracting(Delivery::id, Delivery::consumer, Delivery::attempts)
        .containsExactly(
            tuple(held.get(0), "ann", 1L),
            tuple(held.get(1), "bob", 1L),
            tuple(held.get(2), "bob", 1L));
  }

  @Test
  void aPublishWakesABlockedRead() throws Exception {
    C reader = closeLater(connect());
    RespSocket observer = closeLater(broker.resp());
    CompletableFuture<List<Message>> read =
        supplyAsync(() -> reader.read("ann", PATIENCE), NEW_THREAD);
    eventually(() -> assertThat(observer.call("INFO clients")).contains("\nblocked_clients:1\r"));

    String id = client.publish("wake up");

    assertThat(read.get(10, SECONDS)).containsExactly(new Message(id, "wake up"));
  }

  @Test
  void connectsWithItsDatabaseNameAndProtocol() {
    C named = closeLater(open(new ClientSettings(broker.ports().resp(), respVersion, 5, "till")));
    named.createGroup();
    String id = named.publish("in five");

    assertThat(client.read("ann", Duration.ofMillis(1))).isEmpty();
    assertThat(named.read("ann", POLL_TIMEOUT)).containsExactly(new Message(id, "in five"));
    RespSocket observer = closeLater(broker.resp());
    assertThat(observer.call("SELECT 5")).isEqualTo("+OK");
    assertThat(observer.call("XLEN " + STREAM)).isEqualTo(":1");
    assertThat(observer.call("CLIENT LIST").lines().filter(line -> line.contains(" name=till ")))
        .isNotEmpty()
        .allSatisfy(line -> assertThat(line.split(" ")).contains("db=5", "resp=" + respVersion));
  }

  @Test
  void reportsAGroupThatExistsAndCarriesOn() {
    assertThatThrownBy(client::createGroup)
        .hasStackTraceContaining("BUSYGROUP Consumer Group name already exists");

    List<Message> sent = publish(1);
    assertThat(client.read("ann", PATIENCE)).isEqualTo(sent);
  }

  final C connect() {
    return open(new ClientSettings(broker.ports().resp(), respVersion, 0, null));
  }

  final List<Message> publish(int count) {
    List<String> bodies = bodies(count);
    return messages(client.publishInPipeline(bodies), bodies);
  }

  private static List<String> bodies(int count) {
    return IntStream.range(0, count).mapToObj(i -> "order " + i + "\r\nfor 5 €").toList();
  }

  private static List<Message> messages(List<String> ids, List<String> bodies) {
    assertThat(ids).hasSameSizeAs(bodies).doesNotHaveDuplicates();
    return IntStream.range(0, ids.size())
        .mapToObj(i -> new Message(ids.get(i), bodies.get(i)))
        .toList();
  }
}
