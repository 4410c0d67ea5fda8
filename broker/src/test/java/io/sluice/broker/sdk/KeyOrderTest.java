package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.Seeds;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.Policy;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import io.sluice.consumer.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyOrderTest extends ConsumingFixture {
  private static final int KEYS = 40;
  private static final int MESSAGES = 6000;

  /** Fails at random, and notes each time that a key is out of order or in two hands. */
  private static final class Checker {
    final List<String> faults = new CopyOnWriteArrayList<>();
    final AtomicInteger done = new AtomicInteger();
    private final Map<String, Integer> nextOfKey = new ConcurrentHashMap<>();
    private final Set<String> busy = ConcurrentHashMap.newKeySet();
    private final Random random;

    Checker(Random random) {
      this.random = random;
    }

    void handle(List<Message> batch) {
      List<String> keys = batch.stream().map(Message::keyAsString).distinct().toList();
      if (!keys.stream().allMatch(busy::add)) {
        faults.add("Two handlers have one of " + keys);
      }
      try {
        Map<String, Integer> after = new HashMap<>();
        for (Message message : batch) {
          String key = message.keyAsString();
          int expected = after.getOrDefault(key, nextOfKey.getOrDefault(key, 0));
          if (Integer.parseInt(message.valueAsString()) != expected) {
            faults.add("%s had %s before %d".formatted(key, message.valueAsString(), expected));
          }
          after.put(key, expected + 1);
        }
        switch (random.nextInt(100)) {
          case 0 -> throw Nack.retry("by chance");
          case 1 -> throw Nack.release();
          case 2 -> throw Nack.retry("by chance").after(Duration.ofMillis(5));
          case 3 -> pause(2);
          default -> {}
        }
        nextOfKey.putAll(after);
        done.addAndGet(batch.size());
      } finally {
        keys.forEach(busy::remove);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"blocking,8", "blocking,1", "batches,8", "async,8"})
  void keysStayInOrderThroughFailures(String kind, int concurrency) {
    ExecutorService pool = Executors.newFixedThreadPool(4);
    closeLater(pool::shutdown);
    Seeds.forEach(
        1,
        random -> {
          createGroup(3, QUICK_RETRIES);
          Checker checker = new Checker(new Random(random.nextLong()));
          List<Subscription> subscriptions = new ArrayList<>();
          for (int i = 0; i < 2; i++) {
            var options = consumer.subscription("t", "g").concurrency(concurrency);
            subscriptions.add(
                switch (kind) {
                  case "batches" -> options.subscribeBatches(10, checker::handle);
                  case "async" ->
                      options.subscribeAsync(
                          each ->
                              CompletableFuture.runAsync(
                                  () -> checker.handle(List.of(each)), pool));
                  default -> options.subscribe(each -> checker.handle(List.of(each)));
                });
          }
          int[] sent = new int[KEYS];
          for (int i = 0; i < MESSAGES; i++) {
            int key = random.nextInt(1 + random.nextInt(KEYS));
            var unused = producer.send("t", "k" + key, bytes(sent[key]++));
          }
          producer.flush().join();

          awaitDrained();
          subscriptions.forEach(Subscription::close);
          assertThat(checker.faults).isEmpty();
          assertThat(checker.done).hasValue(MESSAGES);
          assertThat(subscriptions.stream().mapToLong(Subscription::acknowledged).sum())
              .isEqualTo(MESSAGES);
          admin.deleteTopic("t").join();
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void prefetchedMessagesWaitForTheRetryOfTheirKeyAndOthersDoNot(int concurrency) {
    createGroup(Policy.EMPTY.withBackoff(Duration.ofMillis(400)));
    warmUp(
        consumer
            .subscription("t", "g")
            .concurrency(concurrency)
            .subscribe(
                message -> {
                  if (message.valueAsString().equals("a1") && message.failures() == 0) {
                    pause(50);
                    throw Nack.retry("not yet");
                  }
                  if (!isWarmUp(message)) {
                    seen.add(message.valueAsString() + "/" + message.failures());
                  }
                }));
    publishKeyed("a1", "a2", "b1", "a3", "b2");

    eventually(() -> assertThat(seen()).containsExactly("b1/0", "b2/0", "a1/1", "a2/0", "a3/0"));
    awaitDrained();
  }

  @Test
  void theGroupsKeyFieldDecidesWhatRunsTogether() {
    createGroup(Policy.EMPTY.withOrderBy("account"));
    Semaphore proceed = new Semaphore(0);
    for (String value : List.of("x1", "x2", "y1", "none1", "none2")) {
      OutgoingMessage message = OutgoingMessage.of("t", value).withKey("one key for all");
      producer
          .send(
              value.startsWith("n")
                  ? message
                  : message.withHeader("account", value.substring(0, 1)))
          .join();
    }
    subscribeAndBlock(proceed);

    eventually(() -> assertThat(seen()).containsExactlyInAnyOrder("x1", "y1", "none1", "none2"));
    proceed.release(5);
    eventually(() -> assertThat(seen()).endsWith("x2"));
  }

  @Test
  void anUnorderedGroupRunsOneKeyInParallelUpToTheConcurrency() {
    createGroup(Policy.EMPTY.withOrdered(false));
    Semaphore proceed = new Semaphore(0);
    publishForKey("k", numbers(20));
    subscribeAndBlock(proceed);

    eventually(() -> assertThat(seen()).hasSize(8));
    pause(200);
    assertThat(seen()).hasSize(8);
    proceed.release(20);
    awaitDrained();
  }

  private void subscribeAndBlock(Semaphore proceed) {
    consumer
        .subscription("t", "g")
        .concurrency(8)
        .subscribe(
            message -> {
              note(message);
              proceed.acquire();
            });
  }

  @Test
  void aStuckKeyWithABacklogHoldsUpNoOtherAndFillsOnlyItsShare() {
    createGroup(Policy.EMPTY);
    CountDownLatch unstick = new CountDownLatch(1);
    Subscription subscription =
        consumer
            .subscription("t", "g")
            .concurrency(4)
            .maxPrefetch(400)
            .subscribe(
                message -> {
                  if ("stuck".equals(message.keyAsString())) {
                    note(message);
                    unstick.await();
                  }
                });
    warmUp(subscription);
    publishForKey("stuck", numbers(2000));
    publishForKey("other", numbers(5000));

    eventually(() -> assertThat(subscription.acknowledged()).isEqualTo(8000));
    assertThat(group().consumers().get(0).pending()).isBetween(2L, 100L);
    // What has waited behind it for too long goes back.
    eventually(() -> assertThat(group().consumers().get(0).pending()).isEqualTo(1));
    assertThat(pending()).allMatch(message -> message.failures() == 0);
    unstick.countDown();
    awaitDrained();
    assertThat(seen()).isEqualTo(numbers(2000));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void oneHotKeyIsReadFarAhead(int concurrency) {
    createGroup(Policy.EMPTY);
    publishForKey("hot", numbers(30_000));
    AtomicLong heldMidway = new AtomicLong();
    consumer
        .subscription("t", "g")
        .concurrency(concurrency)
        .subscribe(
            message -> {
              note(message);
              if (seen.size() == 15_000) {
                pause(100);
                heldMidway.set(group().consumers().get(0).pending());
              }
            });

    awaitDrained();
    assertThat(seen()).isEqualTo(numbers(30_000));
    assertThat(heldMidway).hasValueGreaterThan(200);
  }
}
