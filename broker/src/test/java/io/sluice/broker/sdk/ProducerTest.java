package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static io.sluice.broker.testing.Eventually.settled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.sluice.broker.testing.FaultyProxy;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.TestBroker;
import io.sluice.client.Admin;
import io.sluice.client.Header;
import io.sluice.client.MessageId;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.consumer.Message;
import io.sluice.producer.Producer;
import io.sluice.protocol.Limits;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProducerTest extends SdkFixture {
  private Producer impatient(String url) {
    return closeLater(Producer.builder(url).deadline(Duration.ofMillis(1500)).connect());
  }

  @Test
  void keysValuesAndHeadersArriveUnderTheIdsThatWereReturned() {
    List<Header> headers =
        List.of(
            Header.of("trace", "1"),
            Header.of(new byte[] {-1}, new byte[200]),
            Header.of("key", ""));
    List<MessageId> ids =
        joinAll(
            List.of(
                producer.send("t", "schlüssel", bytes("a")),
                producer.send("t", new byte[0], new byte[0], headers),
                producer.send("t", new byte[Limits.MAX_MESSAGE_BYTES])));

    List<Message> messages = stored("t");
    assertThat(messages).map(Message::id).isEqualTo(ids);
    assertThat(messages).map(Message::keyAsString).containsExactly("schlüssel", "", null);
    assertThat(messages).map(m -> m.value().length).containsExactly(1, 0, Limits.MAX_MESSAGE_BYTES);
    assertThat(messages.get(1).headers()).isEqualTo(headers);
    assertThat(messages.get(1).header("trace").valueAsString()).isEqualTo("1");
  }

  @Test
  void theCallersArrayMayBeReusedAtOnce() {
    byte[] value = {1};
    CompletableFuture<MessageId> sent = producer.send("t", value);
    value[0] = 2;

    sent.join();
    assertThat(stored("t").get(0).value()).containsExactly(1);
  }

  @Test
  void eachThreadsOrderIsKeptOnEachTopic() {
    List<String> values = numbers(20_000);
    IntStream.range(0, 4)
        .parallel()
        .forEach(
            thread ->
                joinAll(
                    values.stream()
                        .map(v -> producer.send("t" + thread % 2, "k" + thread, bytes(v)))
                        .toList()));

    for (int thread = 0; thread < 4; thread++) {
      String key = "k" + thread;
      assertThat(stored("t" + thread % 2).stream().filter(m -> key.equals(m.keyAsString())))
          .map(Message::valueAsString)
          .isEqualTo(values);
    }
  }

  @Test
  void aBadMessageFailsAloneAndAtOnce() {
    CompletableFuture<MessageId> before = producer.send("t", bytes("before"));
    CompletableFuture<MessageId> large =
        producer.send("t", "k", new byte[Limits.MAX_MESSAGE_BYTES]);
    CompletableFuture<MessageId> ambiguous =
        producer.send("t", null, bytes("v"), List.of(Header.of("key", "k")));
    assertThatIllegalArgumentException().isThrownBy(() -> producer.send("", bytes("v")).join());

    assertThat(failureOf(large).reason()).isEqualTo(Reason.MESSAGE_TOO_LARGE);
    assertThat(failureOf(ambiguous).reason()).isEqualTo(Reason.INVALID_REQUEST);
    joinAll(List.of(before, producer.send("t", bytes("after"))));
    assertThat(stored("t")).map(Message::valueAsString).containsExactly("before", "after");
  }

  @Test
  void aPublishWhoseConfirmationWasLostIsStoredOnceEvenAcrossARestart() {
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    Producer unlucky = closeLater(Producer.connect(proxy.url()));
    unlucky.send("t", bytes("first")).join();

    proxy.loseReplies();
    List<CompletableFuture<MessageId>> sent = sendAll(unlucky, numbers(60_000));
    eventually(() -> assertThat(admin.describeTopic("t").join().messages()).isGreaterThan(30_000));
    assertThat(sent).noneMatch(CompletableFuture::isDone);
    broker.restart();

    List<MessageId> ids = joinAll(sent);
    List<Message> messages = stored("t");
    assertThat(messages.stream().skip(1)).map(Message::valueAsString).isEqualTo(numbers(60_000));
    assertThat(messages.stream().skip(1)).map(Message::id).isEqualTo(ids);
  }

  @Test
  void connectionsThatKeepBreakingLoseRepeatAndReorderNothing() {
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    Producer unlucky = closeLater(Producer.builder(proxy.url()).maxBufferBytes(1 << 20).connect());
    List<String> values = numbers(300_000);
    CompletableFuture<List<MessageId>> sent =
        CompletableFuture.supplyAsync(() -> joinAll(sendAll(unlucky, values)));
    for (int cuts = 0; cuts < 15 && !sent.isDone(); cuts++) {
      pause(40);
      proxy.loseReplies();
      pause(5);
      proxy.cut();
    }

    assertThat(sent.join()).isSorted();
    assertThat(stored("t")).map(Message::valueAsString).isEqualTo(values);
  }

  @Test
  void aFailureSaysWhetherTheMessageMayHaveBeenStored() {
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    Producer unlucky = impatient(proxy.url());
    unlucky.send("t", bytes("warm")).join();
    proxy.loseReplies();
    SluiceException unanswered = failureOf(unlucky.send("t", bytes("unanswered")));
    assertThat(unanswered.reason()).isEqualTo(Reason.DEADLINE_EXCEEDED);
    assertThat(unanswered.outcomeUnknown()).isTrue();

    broker.stop();
    SluiceException unsent = failureOf(impatient(broker.url()).send("t", bytes("unsent")));
    assertThat(unsent.reason()).isEqualTo(Reason.UNAVAILABLE);
    assertThat(unsent.outcomeUnknown()).isFalse();
    assertThat(unsent).hasMessageContaining("Cannot reach the broker at 127.0.0.1");
  }

  @Test
  void aProducerWorksAgainAfterAFailure() {
    Producer returning = impatient(broker.url());
    broker.stop();
    failureOf(returning.send("t", bytes("lost")));
    failureOf(returning.send("t", bytes("lost too")));

    broker.start();
    eventually(
        () -> assertThat(returning.send("t", bytes("back"))).succeedsWithin(Duration.ofSeconds(5)));
    assertThat(stored("t")).map(Message::valueAsString).containsOnly("back");
  }

  @Test
  void aLateSendGetsItsOwnDeadlineAndAFlushReportsAnEarlierFailureOnce() {
    broker.stop();
    Producer waiting = impatient(broker.url());
    CompletableFuture<MessageId> early = waiting.send("t", bytes("early"));
    pause(1000);
    CompletableFuture<MessageId> late = waiting.send("t", bytes("late"));

    failureOf(early);
    assertThat(late).isNotDone();
    failureOf(late);
    assertThat(failureOf(waiting.flush()).reason()).isEqualTo(Reason.UNAVAILABLE);
    assertThat(waiting.flush()).isCompleted();
  }

  @Test
  void aProducerWithAShortDeadlineLeavesADeadConnection() {
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    Producer unlucky = impatient(proxy.url());
    unlucky.send("t", bytes("warm")).join();
    proxy.loseReplies();

    eventually(
        () -> assertThat(unlucky.send("t", bytes("a"))).succeedsWithin(Duration.ofSeconds(5)));
  }

  @Test
  void aServerThatAcceptsAndNeverAnswersIsPassedOver() throws IOException {
    ServerSocket mute = closeLater(new ServerSocket(0, 5, InetAddress.getLoopbackAddress()));
    String url =
        "sluice://127.0.0.1:%d,127.0.0.1:%d".formatted(mute.getLocalPort(), broker.ports().grpc());

    closeLater(Producer.connect(url)).send("t", bytes("a")).join();
    try (Socket abandoned = mute.accept()) {
      assertThat(abandoned.getInputStream().readAllBytes()).startsWith(bytes("PRI * HTTP/2"));
    }
  }

  @Test
  void aFullBufferHoldsTheCallerUntilThereIsRoom() {
    broker.stop();
    Producer small = closeLater(Producer.builder(broker.url()).maxBufferBytes(100_000).connect());
    AtomicLong accepted = new AtomicLong();
    CompletableFuture<Void> sending =
        CompletableFuture.runAsync(
            () ->
                joinAll(
                    IntStream.range(0, 1000)
                        .mapToObj(
                            i -> {
                              CompletableFuture<MessageId> sent = small.send("t", new byte[930]);
                              accepted.incrementAndGet();
                              return sent;
                            })
                        .toList()));
    eventually(() -> assertThat(accepted).hasPositiveValue());
    assertThat(settled(accepted::get)).isEqualTo(100);

    broker.start();
    sending.join();
    assertThat(stored("t")).hasSize(1000);
  }

  @Test
  void aFullBrokerDelaysAPublishUntilThereIsRoomOrItsDeadline() {
    TestBroker small = closeLater(new TestBroker(directory.resolve("small"), 100_000));
    Producer patient = closeLater(Producer.connect(small.url()));
    RespSocket redis = closeLater(small.resp());
    for (int i = 0; i < 220; i++) {
      redis.call("XGROUP CREATE old g" + i + " 0 MKSTREAM");
    }

    SluiceException full = failureOf(impatient(small.url()).send("t", new byte[30_000]));
    assertThat(full.reason()).isEqualTo(Reason.MEMORY_FULL);
    CompletableFuture<MessageId> waiting = patient.send("t", new byte[30_000]);
    closeLater(Admin.connect(small.url())).deleteTopic("old").join();
    assertThat(waiting).succeedsWithin(Duration.ofSeconds(20));
  }

  @Test
  void closingWaitsForWhatWasSentAndRefusesMore() {
    List<CompletableFuture<MessageId>> sent = sendAll(producer, numbers(10_000));
    producer.close();

    assertThat(sent).allMatch(future -> future.isDone() && !future.isCompletedExceptionally());
    assertThat(failureOf(producer.send("t", bytes("late"))).reason()).isEqualTo(Reason.CLOSED);
  }

  @Test
  void aServerThatIsDownIsPassedOverForTheNextInTheUrl() {
    TestBroker down = closeLater(new TestBroker(directory.resolve("down")));
    down.stop();
    Producer either =
        closeLater(Producer.connect(down.url() + ",127.0.0.1:" + broker.ports().grpc()));

    either.ping().join();
    either.send("t", bytes("a")).join();
    assertThat(stored("t")).hasSize(1);
  }
}
