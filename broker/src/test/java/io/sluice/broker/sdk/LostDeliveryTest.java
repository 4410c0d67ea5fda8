package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.FaultyProxy;
import io.sluice.client.Policy;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import io.sluice.consumer.Subscription;
import io.sluice.consumer.SubscriptionBuilder;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a subscription does when messages that it holds stop being its own. */
class LostDeliveryTest extends ConsumingFixture {
  private static final Policy SHORT_DEADLINE =
      QUICK_RETRIES.withAckDeadline(Duration.ofMillis(400));

  private final CountDownLatch proceed = new CountDownLatch(1);

  /** Returns once "a1" is running, with "a2" and "a3" prefetched behind it. */
  private Subscription blockOnFirst(SubscriptionBuilder<Message> options) {
    Subscription subscription =
        options.subscribe(
            message -> {
              if (!isWarmUp(message)) {
                note(message);
                if (seen.size() == 1) {
                  proceed.await();
                  seen.add("returned");
                }
              }
            });
    warmUp(subscription);
    publishKeyed("a1", "a2", "a3");
    eventually(() -> assertThat(seen()).containsExactly("a1"));
    eventually(
        () -> assertThat(pending()).hasSize(3).allMatch(each -> each.consumer().isPresent()));
    return subscription;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void nothingStartsAfterAPauseLongerThanTheDeadline(int concurrency) {
    createGroup(SHORT_DEADLINE);
    Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    closeLater(() -> vertx.close().await());
    Consumer paused = closeLater(Consumer.builder(broker.url()).vertx(vertx).connect());
    blockOnFirst(paused.subscription("t", "g").concurrency(concurrency));
    admin.pause("t", "g").join();

    Semaphore loopResumes = new Semaphore(0);
    vertx.runOnContext(ignored -> loopResumes.acquireUninterruptibly());
    eventually(() -> assertThat(pending().get(0).failures()).isEqualTo(1));
    proceed.countDown();
    pause(100);
    loopResumes.release();
    pause(200);
    assertThat(seen()).containsExactly("a1", "returned");

    admin.resume("t", "g").join();
    awaitDrained();
    assertThat(seen()).endsWith("a2", "a3").containsOnlyOnce("a2", "a3");
  }

  @Test
  void whatAnotherConsumerFinishedDuringAPauseIsNotStarted() {
    createGroup(SHORT_DEADLINE);
    Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    closeLater(() -> vertx.close().await());
    Consumer paused = closeLater(Consumer.builder(broker.url()).vertx(vertx).connect());
    // With no credit to spare, it is not sent the retries.
    blockOnFirst(paused.subscription("t", "g").maxPrefetch(3));

    Semaphore loopResumes = new Semaphore(0);
    vertx.runOnContext(ignored -> loopResumes.acquireUninterruptibly());
    try {
      eventually(
          () -> {
            consumer.ack(consumer.fetch("t", "g", 3, Duration.ZERO).join()).join();
            assertThat(pending()).isEmpty();
          });
    } finally {
      proceed.countDown();
      loopResumes.release();
    }

    publishKeyed("a4");
    awaitDrained();
    assertThat(seen()).containsExactly("a1", "returned", "a4");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void whatAnExtensionFindsStaleIsNotStarted(int concurrency) {
    createGroup(SHORT_DEADLINE.withAckDeadline(Duration.ofSeconds(1)));
    List<Message> held = new CopyOnWriteArrayList<>();
    Subscription subscription =
        consumer
            .subscription("t", "g")
            .concurrency(concurrency)
            .subscribe(
                message -> {
                  if (!isWarmUp(message)) {
                    held.add(message);
                    proceed.await();
                  }
                });
    warmUp(subscription);
    publishKeyed("a1", "a2", "a3");
    eventually(() -> assertThat(held).hasSize(1));

    consumer.nack(held.get(0), Duration.ofHours(1)).join();
    pause(600);
    proceed.countDown();

    // The late ack counts, and the others come as new deliveries.
    awaitDrained();
    assertThat(held).map(Message::attempt).containsExactly(1L, 2L, 2L);
  }

  @Test
  void aRedeliveryWaitsForTheRunThatALostStreamLeftBehind() {
    createGroup(QUICK_RETRIES);
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    blockOnFirst(closeLater(Consumer.connect(proxy.url())).subscription("t", "g").concurrency(4));

    proxy.cut();
    eventually(() -> assertThat(pending().get(0).attempt()).isGreaterThan(1));
    publishKeyed("b1");
    eventually(() -> assertThat(seen()).containsExactly("a1", "b1"));
    proceed.countDown();

    awaitDrained();
    assertThat(seen()).containsExactly("a1", "b1", "returned", "a1", "a2", "a3");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void theFailureOfARunThatALostStreamLeftBehindStrandsNoRedelivery(int concurrency) {
    createGroup(QUICK_RETRIES.withAckDeadline(Duration.ofHours(1)));
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    publishKeyed("a1", "a2");
    closeLater(Consumer.connect(proxy.url()))
        .subscription("t", "g")
        .concurrency(concurrency)
        .subscribe(
            message -> {
              note(message);
              if (seen.size() == 1) {
                proxy.cut();
                pause(600);
                throw Nack.retry("too late to count");
              }
            });

    awaitDrained();
    assertThat(seen()).containsExactly("a1", "a1", "a2");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void aHandlerThatOutlastsTheExtensionLimitFailsItsAttempt(int concurrency) {
    createGroup(SHORT_DEADLINE.withMaxAttempts(1));
    blockOnFirst(
        consumer
            .subscription("t", "g")
            .concurrency(concurrency)
            .maxExtension(Duration.ofMillis(600)));

    eventually(() -> assertThat(deadLetters()).hasSize(1));
    assertThat(errorOf(deadLetters().get(0))).contains("still running after 600 ms");
    proceed.countDown();
    awaitDrained();
    assertThat(seen()).containsExactly("a1", "returned", "a2", "a3");
  }

  @Test
  void theGroupsDeadlineIsFollowedWhenItChanges() {
    createGroup(Policy.EMPTY);
    Subscription subscription =
        consumer.subscribe("t", "g", message -> pause(isWarmUp(message) ? 0 : 1000));
    warmUp(subscription);
    admin.setPolicy("t", "g", SHORT_DEADLINE.withMaxAttempts(1)).join();
    publishKeyed("a1");

    awaitDrained();
    assertThat(deadLetters()).isEmpty();
  }

  @Test
  void aDeadlineTooShortToExtendIsLengthened() {
    createGroup(QUICK_RETRIES.withAckDeadline(Duration.ofMillis(1)).withMaxAttempts(0));
    publishKeyed("a1");
    consumer.subscribe("t", "g", message -> pause(20));

    awaitDrained();
  }

  @Test
  void aMessageThatKillsItsConsumerEndsInDeadLettersAlone() {
    createGroup(QUICK_RETRIES.withMaxAttempts(4));
    List<String> values = new ArrayList<>(numbers(60));
    values.add(30, "poison");
    publishForKey("k", values);
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    closeLater(Consumer.connect(proxy.url()))
        .subscribe(
            "t",
            "g",
            message -> {
              if (message.valueAsString().equals("poison")) {
                proxy.cut();
                pause(100);
                throw Nack.release();
              }
            });

    awaitDrained();
    assertThat(deadLetters()).map(Message::valueAsString).containsExactly("poison");
  }
}
