package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.sluice.client.Codec;
import io.sluice.client.Policy;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import io.sluice.consumer.Subscription;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HandlerKindsTest extends ConsumingFixture {
  private static final byte[] NOT_UTF_8 = {(byte) 0xff};

  @Test
  void aMessageThatKeepsFailingGoesToDeadLettersWithTheExceptionsText() {
    createGroup(QUICK_RETRIES.withMaxAttempts(2));
    publishKeyed("a1", "a2");
    consumer.subscribe(
        "t",
        "g",
        message -> {
          note(message);
          if (message.valueAsString().equals("a1")) {
            throw new IllegalStateException("expected", new IOException("é".repeat(5000)));
          }
        });

    awaitDrained();
    assertThat(seen()).containsExactly("a1", "a1", "a2");
    assertThat(errorOf(deadLetters().get(0)))
        .startsWith("java.lang.IllegalStateException: expected; caused by java.io.IOException: é");
  }

  @Test
  void aHandlerChoosesADelayAReleaseOrDeadLetters() {
    createGroup(QUICK_RETRIES);
    publishKeyed("later", "busy", "hopeless");
    consumer.subscribe(
        "t",
        "g",
        message -> {
          switch (message.valueAsString()) {
            case "later" -> throw Nack.retry("closed today").after(Duration.ofHours(1));
            case "hopeless" -> throw Nack.deadLetter("no such account");
            default -> {
              seen.add("failures " + message.failures());
              if (seen.size() < 15) {
                throw Nack.release();
              }
            }
          }
        });

    eventually(() -> assertThat(group().lag() + group().pending()).isEqualTo(1));
    assertThat(seen()).hasSize(15).containsOnly("failures 0");
    assertThat(pending().get(0).error()).contains("closed today");
    assertThat(pending().get(0).dueIn().orElseThrow()).isGreaterThan(Duration.ofMinutes(59));
    assertThat(deadLetters()).map(ConsumingFixture::errorOf).containsExactly("no such account");
  }

  @Test
  void aWholeWindowOfFailuresWithLongErrorsIsReported() {
    createGroup(Policy.EMPTY.withMaxAttempts(1));
    Nack nack = Nack.retry("€".repeat(2000));
    warmUp(
        consumer.subscribe(
            "t",
            "g",
            message -> {
              if (!isWarmUp(message)) {
                throw nack;
              }
            }));
    publish(numbers(4000));

    eventually(() -> assertThat(group().deadLetters()).isEqualTo(4000));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aValueThatDoesNotDecodeGoesStraightToDeadLetters(boolean inBatches) {
    createGroup(Policy.EMPTY);
    publishForKey("k", numbers(50));
    producer.send("t", "k", NOT_UTF_8).join();
    publishForKey("k", numbers(100).subList(50, 100));
    var strings = consumer.subscription("t", "g").decode(Codec.string());
    if (inBatches) {
      strings.subscribeBatches(100, batch -> batch.forEach(each -> seen.add(each.value())));
    } else {
      strings.subscribe(text -> seen.add(text.value()));
    }

    awaitDrained();
    assertThat(seen()).isEqualTo(numbers(100));
    Message dead = deadLetters().get(0);
    assertThat(dead.value()).isEqualTo(NOT_UTF_8);
    assertThat(errorOf(dead)).startsWith("The value does not decode: ").contains("Exception");
  }

  @Test
  void batchesFillUpEvenIfEachCallIsSlow() {
    publish(numbers(400));
    List<Integer> sizes = new CopyOnWriteArrayList<>();
    consumer
        .subscription("t", "g")
        .subscribeBatches(
            100,
            batch -> {
              sizes.add(batch.size());
              batch.forEach(this::note);
              pause(110);
            });

    eventually(() -> assertThat(seen()).isEqualTo(numbers(400)));
    assertThat(Collections.max(sizes)).isEqualTo(100);
  }

  @Test
  void oneBadMessageDoesNotTakeItsBatchToDeadLetters() {
    createGroup(QUICK_RETRIES.withMaxAttempts(2));
    publish(numbers(100));
    consumer
        .subscription("t", "g")
        .subscribeBatches(
            50,
            batch -> {
              if (batch.stream().anyMatch(each -> each.valueAsString().equals("70"))) {
                throw Nack.retry("70 is among them");
              }
              batch.forEach(this::note);
            });

    awaitDrained();
    assertThat(deadLetters()).map(Message::valueAsString).containsExactly("70");
    assertThat(seen()).hasSize(99).doesNotHaveDuplicates();
  }

  @Test
  void theConcurrencyBoundsUnfinishedStagesAndClosingWaitsForThem() {
    publish(numbers(200));
    List<CompletableFuture<Void>> stages = new CopyOnWriteArrayList<>();
    Subscription subscription =
        consumer
            .subscription("t", "g")
            .concurrency(50)
            .subscribeAsync(
                message -> {
                  CompletableFuture<Void> stage = new CompletableFuture<>();
                  stages.add(stage);
                  return stage;
                });
    eventually(() -> assertThat(stages).hasSize(50));
    stages.get(0).complete(null);
    eventually(() -> assertThat(stages).hasSize(51));

    CompletableFuture<Void> closing = consumer.closeAsync();
    pause(150);
    assertThat(closing).isNotDone();
    stages.get(1).completeExceptionally(Nack.deadLetter("refused"));
    stages.forEach(stage -> stage.complete(null));
    closing.join();
    assertThat(stages).hasSize(51);
    assertThat(subscription.acknowledged()).isEqualTo(50);
    assertThat(group().deadLetters()).isEqualTo(1);
    assertThat(group().lag() + group().pending()).isEqualTo(149);
  }

  @Test
  void optionsOutOfRangeAreRefused() {
    var options = consumer.subscription("t", "g");

    assertThatIllegalArgumentException().isThrownBy(() -> options.concurrency(0));
    assertThatIllegalArgumentException().isThrownBy(() -> options.maxPrefetch(40_000));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> options.maxExtension(Duration.ofMillis(-1)));
    assertThatIllegalArgumentException().isThrownBy(() -> options.subscribeBatches(0, batch -> {}));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> options.concurrency(2000).subscribe(this::note));
    assertThatIllegalArgumentException().isThrownBy(() -> Nack.release().after(Duration.ofDays(1)));
    assertThat(admin.listTopics().join()).isEmpty();
  }
}
