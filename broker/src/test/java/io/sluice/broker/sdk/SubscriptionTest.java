package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.testing.FaultyProxy;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Subscription;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SubscriptionTest extends ConsumingFixture {
  @Test
  void aSubscriberThatStartsFirstGetsEverythingOnceAndInOrder() {
    Subscription subscription = consumer.subscribe("t", "g", this::note);
    List<String> values = numbers(100_000);
    publish(values);

    eventually(() -> assertThat(subscription.acknowledged()).isEqualTo(values.size()));
    assertThat(seen).isEqualTo(values);
    assertThat(group().pending()).isZero();
  }

  @Test
  void aMessageWhoseHandlerThrowsComesAgainAfterAPause() {
    List<Long> triedAtNanos = Collections.synchronizedList(new ArrayList<>());
    publish(List.of("bad", "good"));
    consumer.subscribe(
        "t",
        "g",
        message -> {
          if (message.valueAsString().equals("bad")) {
            triedAtNanos.add(System.nanoTime());
            if (message.attempt() == 1) {
              throw new IOException("expected by the test");
            }
          }
          note(message);
        });

    eventually(() -> assertThat(seen).containsExactlyInAnyOrder("good", "bad"));
    assertThat(triedAtNanos.get(1) - triedAtNanos.get(0)).isGreaterThan(990_000_000L);
    awaitDrained();
  }

  @Test
  void aHandlerThatOutlastsTheAckDeadlineKeepsItsMessage() {
    Consumer slow =
        closeLater(Consumer.builder(broker.url()).ackDeadline(Duration.ofMillis(900)).connect());
    CountDownLatch started = new CountDownLatch(1);
    publish(List.of("a"));
    slow.subscribe(
        "t",
        "g",
        message -> {
          started.countDown();
          pause(2500);
        });
    eventually(() -> assertThat(started.getCount()).isZero());

    consumer.subscribe("t", "g", this::note);
    awaitDrained();
    assertThat(seen).isEmpty();
  }

  @Test
  void slowHandlersShareTheWorkRatherThanHoardIt() {
    publish(numbers(24));
    List<Subscription> workers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      workers.add(consumer.subscribe("t", "g", message -> pause(150)));
    }

    eventually(
        () ->
            assertThat(workers.stream().mapToLong(Subscription::acknowledged).sum()).isEqualTo(24));
    assertThat(workers).allMatch(worker -> worker.acknowledged() >= 4);
  }

  @Test
  void aHandlerThatSlowsDownGivesBackWhatItCannotDo() {
    publish(numbers(40_000));
    consumer.subscribe(
        "t",
        "g",
        message -> {
          note(message);
          pause(seen.size() > 10_000 ? 200 : 0);
        });
    eventually(() -> assertThat(seen).hasSizeGreaterThan(10_001));
    assertThat(group().pending()).isGreaterThan(1000);

    closeLater(Consumer.connect(broker.url())).subscribe("t", "g", this::note);
    awaitDrained();
    assertThat(seen).hasSize(40_000);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aHandlerThatIsStuckOnOneMessageHoldsUpNoOther(boolean reconnects) {
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    CountDownLatch unstick = new CountDownLatch(1);
    Subscription stuck =
        closeLater(Consumer.builder(proxy.url()).ackDeadline(Duration.ofHours(1)).connect())
            .subscribe(
                "t",
                "g",
                message -> {
                  if (message.valueAsString().equals("stuck")) {
                    note(message);
                    unstick.await();
                  }
                });
    publish(numbers(5000));
    publish(List.of("stuck"));
    eventually(() -> assertThat(seen).isNotEmpty());
    if (reconnects) {
      proxy.cut();
      pause(500);
    }
    publish(numbers(1000));

    Subscription idle = consumer.subscribe("t", "g", message -> {});
    eventually(() -> assertThat(idle.acknowledged()).isGreaterThanOrEqualTo(1000));

    idle.close();
    unstick.countDown();
    publish(numbers(10));
    awaitDrained();
    assertThat(stuck.stopped()).isNotDone();
  }

  @Test
  void streamsThatTheBrokerEndedLeaveTheConnectionUsable() {
    Consumer hurried =
        closeLater(Consumer.builder(broker.url()).deadline(Duration.ofSeconds(4)).connect());
    for (int round = 0; round < 260; round++) {
      Subscription subscription = hurried.subscribe("t", "g", this::note);
      hurried.ping().join();
      admin.deleteTopic("t").join();
      assertThat(failureOf(subscription.stopped()).reason()).isEqualTo(Reason.TOPIC_NOT_FOUND);
    }
  }

  @Test
  void anInterruptThatOneMessageLeavesDoesNotReachTheNext() {
    publish(numbers(500));
    consumer.subscribe(
        "t",
        "g",
        message -> {
          seen.add(String.valueOf(Thread.currentThread().isInterrupted()));
          Thread.currentThread().interrupt();
        });

    eventually(() -> assertThat(seen).hasSize(500).containsOnly("false"));
  }

  @Test
  void closingInterruptsAHandlerThatOutlastsTheDeadline() {
    publish(List.of("a"));
    Consumer hurried =
        closeLater(Consumer.builder(broker.url()).deadline(Duration.ofMillis(500)).connect());
    hurried.subscribe(
        "t",
        "g",
        message -> {
          note(message);
          assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class);
          seen.add("interrupted");
        });
    eventually(() -> assertThat(seen).isNotEmpty());

    hurried.close();
    eventually(() -> assertThat(seen).contains("interrupted"));
    assertThat(group().pending()).isEqualTo(1);
  }

  @Test
  void moreSubscriptionsThanOneConnectionCarriesAllWork() {
    for (String group : numbers(300)) {
      consumer.subscribe("t", group, this::note);
    }
    publish(List.of("a"));

    eventually(() -> assertThat(seen).hasSize(300));
  }

  @Test
  void closingAcksWhatWasHandledAndGivesBackTheRest() {
    List<String> values = numbers(5000);
    publish(values);
    CompletableFuture<Subscription> first = new CompletableFuture<>();
    first.complete(
        consumer.subscribe(
            "t",
            "g",
            message -> {
              note(message);
              if (seen.size() == 1234) {
                first.join().close();
              }
            }));
    first.join().stopped().join();
    assertThat(first.join().acknowledged()).isEqualTo(1234);
    assertThat(group().consumers()).isEmpty();

    consumer.subscribe("t", "g", this::note);
    awaitDrained();
    assertThat(seen).isEqualTo(values);
  }

  @Test
  void acksThatWereLostWithTheBrokerAreSentAgainAndNothingIsRepeated() {
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    publish(List.of("a"));
    Subscription subscription =
        closeLater(Consumer.connect(proxy.url()))
            .subscribe(
                "t",
                "g",
                message -> {
                  if (seen.isEmpty()) {
                    proxy.loseRequests();
                  }
                  note(message);
                });
    eventually(() -> assertThat(seen).isNotEmpty());
    pause(100);
    assertThat(subscription.acknowledged()).isZero();

    broker.restart();
    publish(List.of("b"));
    eventually(() -> assertThat(subscription.acknowledged()).isEqualTo(2));
    assertThat(seen).containsExactly("a", "b");
  }

  @Test
  void connectionsThatKeepBreakingLoseAndReorderNothing() {
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    List<String> values = numbers(200_000);
    publish(values);
    admin.createGroup("t", "g").join();
    closeLater(Consumer.connect(proxy.url()))
        .subscribe(
            "t",
            "g",
            message -> {
              note(message);
              // Slow enough that several batches are queued whenever the connection breaks.
              for (long start = System.nanoTime(); System.nanoTime() - start < 10_000; ) {
                Thread.onSpinWait();
              }
            });
    for (int cuts = 0; cuts < 15; cuts++) {
      pause(150);
      proxy.loseReplies();
      proxy.cut();
    }

    awaitDrained();
    List<String> firstSightings = List.copyOf(seen).stream().distinct().toList();
    assertThat(Arrays.mismatch(firstSightings.toArray(), values.toArray()))
        .as("the first message out of place")
        .isEqualTo(-1);
  }

  @Test
  void aConnectionThatGoesSilentIsReplaced() {
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    Subscription subscription =
        closeLater(Consumer.connect(proxy.url())).subscribe("t", "g", this::note);
    publish(List.of("a"));
    eventually(() -> assertThat(subscription.acknowledged()).isEqualTo(1));

    proxy.loseReplies();
    publish(List.of("b"));
    eventually(() -> assertThat(seen).containsExactly("a", "b"));
  }

  @Test
  void deletingTheGroupStopsTheSubscriptionWithTheReason() {
    publish(List.of("a"));
    Subscription subscription = consumer.subscribe("t", "g", this::note);
    eventually(() -> assertThat(subscription.acknowledged()).isEqualTo(1));

    admin.deleteGroup("t", "g").join();
    assertThatThrownBy(subscription::awaitStop)
        .isInstanceOfSatisfying(
            SluiceException.class, e -> assertThat(e.reason()).isEqualTo(Reason.GROUP_NOT_FOUND));
    assertThat(admin.listGroups("t").join()).isEmpty();
  }

  @Test
  void anErrorInTheHandlerStopsTheSubscriptionAndAcksNothing() {
    publish(List.of("a", "b"));
    AssertionError error = new AssertionError("expected by the test");
    Subscription subscription =
        consumer.subscribe(
            "t",
            "g",
            message -> {
              throw error;
            });

    assertThatThrownBy(subscription::awaitStop).hasCause(error);
    assertThat(group().lag() + group().pending()).isEqualTo(2);
  }
}
