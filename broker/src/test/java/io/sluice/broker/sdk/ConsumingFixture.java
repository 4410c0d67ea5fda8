package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.MessageId;
import io.sluice.client.Policy;
import io.sluice.consumer.Message;
import io.sluice.consumer.PendingMessage;
import io.sluice.consumer.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** What the tests of handlers share. */
abstract class ConsumingFixture extends SdkFixture {
  static final Policy QUICK_RETRIES =
      Policy.EMPTY.withBackoff(Duration.ofMillis(1)).withMaxBackoff(Duration.ofMillis(1));

  final List<String> seen = Collections.synchronizedList(new ArrayList<>());

  void note(Message message) {
    seen.add(message.valueAsString());
  }

  List<String> seen() {
    return List.copyOf(seen);
  }

  void createGroup(Policy policy) {
    createGroup(1, policy);
  }

  void createGroup(int partitions, Policy policy) {
    admin.createTopic("t", partitions).join();
    admin.createGroup("t", "g", policy).join();
  }

  /** Each value's first letter is its key. */
  void publishKeyed(String... values) {
    joinAll(
        Stream.of(values)
            .map(each -> producer.send("t", each.substring(0, 1), bytes(each)))
            .toList());
  }

  void publishForKey(String key, List<String> values) {
    joinAll(values.stream().map(value -> producer.send("t", key, bytes(value))).toList());
  }

  /** Has a subscription see that its handler is quick, so that it reads far ahead. */
  void warmUp(Subscription subscription) {
    long before = subscription.acknowledged();
    publish(Collections.nCopies(3000, ""));
    eventually(() -> assertThat(subscription.acknowledged()).isEqualTo(before + 3000));
  }

  static boolean isWarmUp(Message message) {
    return message.value().length == 0;
  }

  void awaitDrained() {
    eventually(() -> assertThat(group().lag() + group().pending()).isZero());
  }

  List<PendingMessage> pending() {
    return consumer.listPending("t", "g", MessageId.START, 500).join().items();
  }

  List<Message> deadLetters() {
    return group().deadLetters() == 0 ? List.of() : stored("t.g.dlq");
  }

  static String errorOf(Message deadLetter) {
    return deadLetter.header("sluice-error").valueAsString();
  }
}
