package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.MessageId;
import io.sluice.client.SluiceException.Reason;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Subscription;
import io.sluice.producer.Producer;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SharedVertxTest extends SdkFixture {
  private Vertx vertx;

  @BeforeEach
  void startVertx() {
    // With one loop, a client that blocked the caller's would block its own.
    vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    closeLater(() -> vertx.close().await());
  }

  private <T> T onEventLoop(Supplier<T> step) {
    return CompletableFuture.supplyAsync(step, task -> vertx.runOnContext(v -> task.run())).join();
  }

  @Test
  void bothSdksRunOnTheCallersLoopAndLeaveItOpen() {
    Producer shared = onEventLoop(() -> Producer.builder(broker.url()).vertx(vertx).connect());
    Consumer sharing = onEventLoop(() -> Consumer.builder(broker.url()).vertx(vertx).connect());
    Subscription subscription = onEventLoop(() -> sharing.subscribe("t", "g", message -> {}));

    CompletableFuture<Thread> completedOn =
        onEventLoop(
            () -> {
              CompletableFuture<MessageId> sent = shared.send("t", bytes("a"));
              shared.close();
              return sent.thenApply(id -> Thread.currentThread());
            });
    assertThat(completedOn.join()).isSameAs(onEventLoop(Thread::currentThread));
    eventually(() -> assertThat(subscription.acknowledged()).isEqualTo(1));
    sharing.close();
    assertThat(onEventLoop(() -> "alive")).isEqualTo("alive");
  }

  @Test
  void aProducerThatIsClosedWithItsVerticleStoresItsLastMessages() {
    CompletableFuture<List<CompletableFuture<MessageId>>> sent = new CompletableFuture<>();
    VerticleBase verticle =
        new VerticleBase() {
          private Producer own;

          @Override
          public Future<?> start() {
            own = Producer.builder(broker.url()).vertx(vertx).connect();
            return Future.fromCompletionStage(own.ping(), context);
          }

          @Override
          public Future<?> stop() {
            sent.complete(sendAll(own, numbers(1000)));
            own.close();
            return Future.succeededFuture();
          }
        };
    vertx.undeploy(vertx.deployVerticle(verticle).await()).await();

    assertThat(joinAll(sent.join())).hasSize(1000);
  }

  @Test
  void closingVertxFirstEndsEverythingThatWasUnderWay() {
    broker.stop();
    Producer shared = closeLater(Producer.builder(broker.url()).vertx(vertx).connect());
    Consumer sharing = closeLater(Consumer.builder(broker.url()).vertx(vertx).connect());
    List<CompletableFuture<?>> underWay =
        List.of(
            shared.send("t", bytes("a")),
            sharing.fetch("t", "g", 1, Duration.ZERO),
            sharing.subscribe("t", "g", message -> {}).stopped());

    vertx.close().await();
    assertThat(underWay).map(future -> failureOf(future).reason()).containsOnly(Reason.CLOSED);
    assertThat(failureOf(shared.send("t", bytes("b"))).reason()).isEqualTo(Reason.CLOSED);
  }

  @Test
  void aFullBufferNeverBlocksAnEventLoop() {
    Producer small =
        closeLater(Producer.builder(broker.url()).vertx(vertx).maxBufferBytes(1).connect());

    List<CompletableFuture<MessageId>> sent = onEventLoop(() -> sendAll(small, numbers(2)));
    sent.get(0).join();
    assertThat(failureOf(sent.get(1)).reason()).isEqualTo(Reason.BUFFER_FULL);
  }

  @Test
  void clientsOfTheirOwnLeaveNoThreadBehind() {
    publish(numbers(1));
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (Producer own = Producer.connect(broker.url());
        Consumer owning = Consumer.connect(broker.url())) {
      own.send("t", bytes("a")).join();
      Subscription subscription = owning.subscribe("t", "g", message -> {});
      eventually(() -> assertThat(subscription.acknowledged()).isEqualTo(2));
    }

    eventually(
        () ->
            assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .map(Thread::getName)
                .noneMatch(name -> name.startsWith("vert") || name.equals("sluice-handler")));
  }
}
