package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.sluice.broker.testing.FaultyProxy;
import io.sluice.client.Header;
import io.sluice.client.MessageId;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.Policy;
import io.sluice.client.SluiceException.Reason;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import io.sluice.consumer.Subscription;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AtomicStepTest extends ConsumingFixture {
  private static List<OutgoingMessage> copyOf(Message input) {
    return List.of(OutgoingMessage.of("out", input.value()).withKey(input.key()));
  }

  private static List<String> headersOf(List<Header> headers) {
    return headers.stream().map(each -> each.name() + "=" + each.valueAsString()).toList();
  }

  private List<Message> fetch(String topic) {
    return consumer.fetch(topic, "g", 10, Duration.ZERO).join();
  }

  @Test
  void inputsOfSeveralTopicsAreAckedWithTheirOutputsOrNotAtAll() {
    publish(List.of("a", "b"));
    producer.send("u", bytes("c")).join();
    List<Message> first = fetch("t");
    Message other = fetch("u").get(0);
    consumer.nack(first.get(1), Nack.release()).join();

    assertThat(failureOf(consumer.ackAndPublish(first, copyOf(other))).reason())
        .isEqualTo(Reason.STALE_DELIVERY);
    assertThat(group().pending()).isEqualTo(2);

    List<Message> inputs = List.of(fetch("t").get(0), other, first.get(0));
    List<MessageId> ids = consumer.ackAndPublish(inputs, copyOf(other)).join();
    assertThat(stored("out")).map(Message::id).isEqualTo(ids);
    assertThat(group().pending() + admin.describeGroup("u", "g").join().pending()).isZero();
    assertThat(failureOf(consumer.ackAndPublish(other, copyOf(other))).reason())
        .isEqualTo(Reason.STALE_DELIVERY);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> consumer.ackAndPublish(stored("out"), List.of()).join());
  }

  @Test
  void traceHeadersPassToOutputsThatHaveNoneOfTheirOwn() {
    producer
        .send(
            OutgoingMessage.of("t", "in")
                .withHeader("traceparent", "p")
                .withHeader("secret", "s")
                .withHeader("tracestate", "v")
                .withHeader("baggage", "b"))
        .join();
    Message input = fetch("t").get(0);
    OutgoingMessage plain = OutgoingMessage.of("out", "");

    consumer
        .ackAndPublish(
            input,
            List.of(
                plain, plain.withHeader("traceparent", "own"), plain.withHeader("baggage", "own")))
        .join();
    producer.send(plain.withHeaders(input.traceHeaders())).join();

    assertThat(stored("out"))
        .map(output -> String.join(" ", headersOf(output.headers())))
        .containsExactly(
            "traceparent=p tracestate=v baggage=b",
            "traceparent=own baggage=b",
            "baggage=own traceparent=p tracestate=v",
            "traceparent=p tracestate=v baggage=b");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void aTransformYieldsOneOutputForEachInputInKeyOrderThroughLostConnections(int concurrency) {
    createGroup(2, QUICK_RETRIES.withMaxAttempts(0));
    for (String key : numbers(20)) {
      publishForKey(key, numbers(40));
    }
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    AtomicInteger calls = new AtomicInteger();
    closeLater(Consumer.connect(proxy.url()))
        .subscription("t", "g")
        .concurrency(concurrency)
        .transform(
            input -> {
              int call = calls.incrementAndGet();
              if (call % 250 == 0) {
                proxy.loseReplies();
                pause(20);
                proxy.cut();
              } else if (call % 37 == 0) {
                throw Nack.retry("now and then");
              }
              return copyOf(input);
            });

    awaitDrained();
    assertThat(
            stored("out").stream()
                .collect(
                    Collectors.groupingBy(
                        Message::keyAsString,
                        Collectors.mapping(Message::valueAsString, Collectors.toList()))))
        .hasSize(20)
        .allSatisfy((key, values) -> assertThat(values).isEqualTo(numbers(40)));
  }

  @Test
  void aStaleTransformIsDroppedAtNoCostAndAnEmptyOneIsAcked() {
    createGroup(Policy.EMPTY);
    publishKeyed("a1", "a2", "skip");
    Subscription subscription =
        consumer
            .subscription("t", "g")
            .transform(
                input -> {
                  seen.add(input.valueAsString() + "/" + input.failures());
                  if (seen.size() == 1) {
                    consumer.nack(input, Nack.release()).join();
                  }
                  return input.valueAsString().equals("skip") ? List.of() : copyOf(input);
                });

    eventually(() -> assertThat(subscription.acknowledged()).isEqualTo(3));
    assertThat(stored("out")).map(Message::valueAsString).containsExactly("a1", "a2");
    assertThat(seen()).containsExactlyInAnyOrder("a1/0", "a1/0", "a2/0", "skip/0");
  }

  @Test
  void anOutputThatCanNeverBeStoredFailsItsInput() {
    createGroup(QUICK_RETRIES.withMaxAttempts(1));
    publishKeyed("a1");
    consumer
        .subscription("t", "g")
        .transform(input -> List.of(OutgoingMessage.of("out", new byte[4 << 20])));

    eventually(() -> assertThat(deadLetters()).hasSize(1));
    assertThat(errorOf(deadLetters().get(0))).contains("SluiceException");
  }
}
