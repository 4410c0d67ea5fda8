package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.Eventually;
import io.sluice.broker.testing.FaultyProxy;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.SendResult;
import io.sluice.client.SluiceException.Reason;
import io.sluice.consumer.Message;
import io.sluice.producer.Producer;
import io.sluice.protocol.Limits;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AtomicSendTest extends SdkFixture {
  private static List<OutgoingMessage> toBoth(String value) {
    return List.of(OutgoingMessage.of("t", value), OutgoingMessage.of("u", value));
  }

  @Test
  void resultsComeInTheOrderGiven() {
    List<SendResult> results =
        producer
            .sendAtomically(
                List.of(
                    OutgoingMessage.of("t", "a"),
                    OutgoingMessage.of("u", "b"),
                    OutgoingMessage.of("t", "c")))
            .join();

    assertThat(results)
        .map(SendResult::id)
        .containsExactly(stored("t").get(0).id(), stored("u").get(0).id(), stored("t").get(1).id());
    assertThat(producer.sendAtomically(List.of()).join()).isEmpty();
  }

  @Test
  void theyKeepTheirPlaceAmongPlainSendsWhileConnectionsBreak() {
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    Producer unlucky = closeLater(Producer.connect(proxy.url()));
    List<String> values = numbers(600);
    Random random = new Random(1);
    List<CompletableFuture<?>> sent = new ArrayList<>();
    for (String value : values) {
      if (random.nextInt(4) == 0) {
        sent.add(unlucky.sendAtomically(toBoth(value)));
      } else {
        toBoth(value).forEach(message -> sent.add(unlucky.send(message)));
      }
    }
    for (int cut = 1; cut <= 5; cut++) {
      sent.get(cut * 150).join();
      proxy.loseReplies();
      Eventually.pause(10);
      proxy.cut();
    }
    unlucky.flush().join();

    assertThat(sent).allMatch(CompletableFuture::isDone);
    assertThat(stored("t")).map(Message::valueAsString).isEqualTo(values);
    assertThat(stored("u")).map(Message::valueAsString).isEqualTo(values);
  }

  @Test
  void moreCallsThanProducerIdsAreEachStoredOnceAcrossARestart() {
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    Producer unlucky = closeLater(Producer.connect(proxy.url()));
    unlucky.ping().join();
    proxy.loseReplies();
    List<CompletableFuture<List<SendResult>>> sent =
        numbers(600).stream()
            .map(n -> unlucky.sendAtomically(List.of(OutgoingMessage.of(n, n))))
            .toList();
    eventually(() -> assertThat(admin.listTopics().join()).isNotEmpty());
    broker.restart();

    assertThat(joinAll(sent)).noneMatch(results -> results.get(0).duplicate());
    assertThat(admin.listTopics().join()).hasSize(600).allMatch(topic -> topic.messages() == 1);
  }

  @Test
  void oneBadMessageStoresNoneAndFlushSaysSo() {
    OutgoingMessage large = OutgoingMessage.of("u", new byte[Limits.MAX_MESSAGE_BYTES]);

    assertThat(
            failureOf(
                    producer.sendAtomically(
                        List.of(OutgoingMessage.of("t", "a"), large.withKey("k"))))
                .reason())
        .isEqualTo(Reason.MESSAGE_TOO_LARGE);
    assertThat(failureOf(producer.sendAtomically(List.of(large, large))).reason())
        .isEqualTo(Reason.REQUEST_TOO_LARGE);
    assertThat(failureOf(producer.flush()).reason()).isEqualTo(Reason.MESSAGE_TOO_LARGE);
    assertThat(admin.listTopics().join()).isEmpty();
  }

  @Test
  void aLongLineOfThemEndsByOneDeadlineAndTheProducerGoesOn() {
    Producer impatient =
        closeLater(Producer.builder(broker.url()).deadline(Duration.ofMillis(800)).connect());
    broker.stop();
    List<CompletableFuture<?>> sent = new ArrayList<>();
    for (String value : numbers(2000)) {
      sent.add(impatient.sendAtomically(toBoth(value)));
      sent.add(impatient.send("t", bytes(value)));
    }

    assertThat(impatient.flush()).failsWithin(Duration.ofSeconds(15));
    assertThat(sent).noneMatch(future -> failureOf(future).outcomeUnknown());
    broker.start();
    eventually(
        () ->
            assertThat(impatient.sendAtomically(toBoth("back")))
                .succeedsWithin(Duration.ofSeconds(5)));
    assertThat(stored("t")).map(Message::valueAsString).containsOnly("back");
  }

  @Test
  void closingASharedVertxFailsThoseThatWait() {
    Vertx vertx = Vertx.vertx();
    Producer sharing = closeLater(Producer.builder(broker.url()).vertx(vertx).connect());
    broker.stop();
    List<CompletableFuture<List<SendResult>>> sent =
        numbers(5000).stream().map(n -> sharing.sendAtomically(toBoth(n))).toList();
    vertx.close().await();

    assertThat(sent).allMatch(future -> failureOf(future).reason() == Reason.CLOSED);
  }
}
