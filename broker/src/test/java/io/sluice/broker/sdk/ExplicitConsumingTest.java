package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.sluice.broker.testing.FaultyProxy;
import io.sluice.client.MessageId;
import io.sluice.client.Policy;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.consumer.AutoClaimResult;
import io.sluice.consumer.ClaimResult;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import io.sluice.consumer.Outcome;
import io.sluice.consumer.PendingMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ExplicitConsumingTest extends ConsumingFixture {
  private static final Duration LONG = Duration.ofSeconds(30);

  private List<Message> fetch(int maxMessages) {
    return consumer.fetch("t", "g", maxMessages, Duration.ZERO).join();
  }

  @Test
  void messagesAreAckedNackedAndExtendedSinglyAndInBatches() {
    publish(numbers(6));
    List<Message> messages = fetch(6);

    assertThat(consumer.ack(messages.get(0)).join()).isEqualTo(Outcome.OK);
    assertThat(consumer.ack(messages.subList(0, 2)).join())
        .containsExactly(Outcome.NOT_PENDING, Outcome.OK);
    assertThat(consumer.nack(messages.get(2), Duration.ZERO).join()).isEqualTo(Outcome.OK);
    assertThat(consumer.nack(messages.subList(2, 4), LONG).join())
        .containsExactly(Outcome.STALE, Outcome.OK);
    assertThat(consumer.extend(messages.get(5)).join()).isEqualTo(Outcome.OK);
    assertThat(fetch(6)).map(Message::valueAsString).containsExactly("2");

    assertThat(consumer.nack(messages.get(4)).join()).isEqualTo(Outcome.OK);
    assertThat(consumer.fetch("t", "g", 6, LONG).join())
        .map(Message::valueAsString)
        .containsExactly("4");
  }

  @Test
  void aNackCanCarryAnErrorReleaseOrDeadLetter() {
    publishKeyed("a1", "a2", "b1", "c1");
    List<Message> messages = fetch(4);

    assertThat(consumer.nack(messages.subList(0, 2), Nack.retry("no stock").after(LONG)).join())
        .containsOnly(Outcome.OK);
    assertThat(consumer.ack(messages.get(1)).join()).isEqualTo(Outcome.STALE);
    consumer.nack(messages.get(2), Nack.release()).join();
    consumer.nack(messages.get(3), Nack.deadLetter("no such item")).join();

    assertThat(pending().get(0))
        .returns(1, PendingMessage::failures)
        .returns(Optional.of("no stock"), PendingMessage::error)
        .returns(false, PendingMessage::held);
    assertThat(pending().get(1))
        .returns(0, PendingMessage::failures)
        .returns(Optional.empty(), PendingMessage::error)
        .returns(true, PendingMessage::held);
    assertThat(fetch(4))
        .singleElement()
        .returns("b1", Message::valueAsString)
        .returns(2L, Message::attempt)
        .returns(0, Message::failures);
    assertThat(deadLetters()).map(ConsumingFixture::errorOf).containsExactly("no such item");
  }

  @Test
  void messagesOfSeveralPartitionsArePagedAndAckedInAnyOrder() {
    createGroup(4, Policy.EMPTY);
    joinAll(numbers(400).stream().map(key -> producer.send("t", key, bytes(key))).toList());
    List<Message> messages = new ArrayList<>();
    while (messages.size() < 400) {
      messages.addAll(fetch(400));
    }
    List<MessageId> ids = messages.stream().map(Message::id).sorted().toList();
    assertThat(ids).map(MessageId::partition).containsOnly(0, 1, 2, 3);

    List<MessageId> listed = new ArrayList<>();
    for (Optional<MessageId> next = Optional.of(MessageId.START); next.isPresent(); ) {
      var page = consumer.listPending("t", "g", next.get(), 70).join();
      page.items().forEach(item -> listed.add(item.id()));
      next = page.next();
    }
    assertThat(listed).isEqualTo(ids);
    assertThat(stored("t")).map(Message::id).isEqualTo(ids);

    List<Message> thirds = IntStream.range(0, 134).mapToObj(i -> messages.get(3 * i)).toList();
    assertThat(consumer.ack(thirds).join()).containsOnly(Outcome.OK);
    Collections.shuffle(messages, new Random(1));
    assertThat(consumer.ack(messages).join())
        .isEqualTo(
            messages.stream()
                .map(each -> thirds.contains(each) ? Outcome.NOT_PENDING : Outcome.OK)
                .toList());
    assertThat(group().pending()).isZero();
  }

  @Test
  void manySingleAcksEachGetTheirOwnOutcomeAndClosingWaitsForThem() {
    publish(numbers(60_000));
    List<Message> messages = fetch(60_000);
    consumer.ack(messages.get(777)).join();

    List<CompletableFuture<Outcome>> acks = messages.stream().map(consumer::ack).toList();
    consumer.close();
    assertThat(group().pending()).isZero();
    assertThat(joinAll(acks).indexOf(Outcome.NOT_PENDING)).isEqualTo(777);
    assertThat(joinAll(acks).lastIndexOf(Outcome.NOT_PENDING)).isEqualTo(777);
    assertThat(failureOf(consumer.ack(messages.get(0))).reason()).isEqualTo(Reason.CLOSED);
  }

  @Test
  void anotherConsumerClaimsOneSeveralOrAllThatAreIdle() {
    List<MessageId> ids = publish(numbers(5));
    fetch(5);
    Consumer other = closeLater(Consumer.builder(broker.url()).name("other").connect());

    assertThat(other.claim("t", "g", ids.get(0), LONG).join()).isEmpty();
    assertThat(other.claim("t", "g", ids.get(0), Duration.ZERO).join())
        .map(Message::attempt)
        .contains(2L);
    ClaimResult two =
        other.claim("t", "g", List.of(ids.get(1), MessageId.START), Duration.ZERO).join();
    assertThat(two.outcomes()).containsExactly(Outcome.OK, Outcome.NOT_PENDING);
    other.ack(two.messages()).join();

    AutoClaimResult sweep = other.autoClaim("t", "g", Duration.ZERO, 2).join();
    assertThat(sweep.messages()).map(Message::valueAsString).containsExactly("0", "2");
    assertThat(
            other
                .autoClaim("t", "g", Duration.ZERO, 1, sweep.next().orElseThrow())
                .join()
                .messages())
        .map(Message::valueAsString)
        .containsExactly("3");
    assertThat(other.listPending("t", "g", ids.get(3), 10).join().items())
        .map(PendingMessage::consumer)
        .containsExactly(Optional.of("other"), Optional.of("sluice"));
  }

  @Test
  void messagesFromElsewhereCannotBeAckedTogether() {
    publish(numbers(1));
    List<Message> mixed =
        List.of(fetch(1).get(0), consumer.fetch("t", "other", 1, Duration.ZERO).join().get(0));

    assertThatIllegalArgumentException().isThrownBy(() -> consumer.ack(mixed).join());
    assertThatIllegalArgumentException().isThrownBy(() -> consumer.ack(stored("t")).join());
  }

  @Test
  void aFetchAndAnAckRideThroughARestart() {
    publish(List.of("before"));
    Message before = fetch(1).get(0);
    CompletableFuture<List<Message>> waiting = consumer.fetch("t", "g", 1, LONG);
    broker.stop();
    CompletableFuture<Outcome> acked = consumer.ack(before);

    broker.start();
    publish(List.of("after"));
    assertThat(acked.join()).isEqualTo(Outcome.OK);
    assertThat(waiting.join()).map(Message::valueAsString).containsExactly("after");
  }

  @Test
  void aCallThatIsNotAnsweredEndsAtItsDeadlineAndTheNextGetsANewConnection() {
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    Consumer unlucky =
        closeLater(Consumer.builder(proxy.url()).deadline(Duration.ofSeconds(1)).connect());
    unlucky.ping().join();
    proxy.loseReplies();

    SluiceException failure = failureOf(unlucky.fetch("t", "g", 1, Duration.ZERO));
    assertThat(failure.reason()).isEqualTo(Reason.DEADLINE_EXCEEDED);
    assertThat(failure.outcomeUnknown()).isTrue();
    eventually(() -> assertThat(unlucky.ping()).succeedsWithin(LONG));
  }

  @Test
  void closingEndsAWaitingFetch() {
    CompletableFuture<List<Message>> waiting = consumer.fetch("t", "g", 1, LONG);
    consumer.close();

    assertThat(failureOf(waiting).reason()).isEqualTo(Reason.CLOSED);
  }
}
