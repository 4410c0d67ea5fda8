package io.sluice.broker.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.client.MessageId;
import io.sluice.client.SluiceException;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Page;
import io.sluice.producer.Producer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

/**
 * A broker with all three clients. Unless a test says otherwise, the topic is "t" and the group
 * "g".
 */
abstract class SdkFixture extends BrokerFixture {
  Producer producer;
  Consumer consumer;
  Admin admin;

  @BeforeEach
  void connect() {
    producer = closeLater(Producer.connect(broker.url()));
    consumer = closeLater(Consumer.connect(broker.url()));
    admin = closeLater(Admin.connect(broker.url()));
  }

  static byte[] bytes(Object value) {
    return value.toString().getBytes(UTF_8);
  }

  static List<String> numbers(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).toList();
  }

  static List<CompletableFuture<MessageId>> sendAll(Producer sender, List<String> values) {
    return values.stream().map(value -> sender.send("t", bytes(value))).toList();
  }

  static <T> List<T> joinAll(List<CompletableFuture<T>> futures) {
    return futures.stream().map(CompletableFuture::join).toList();
  }

  static SluiceException failureOf(CompletableFuture<?> future) {
    Throwable thrown = catchThrowable(future::join);
    assertThat(thrown).hasCauseInstanceOf(SluiceException.class);
    return (SluiceException) thrown.getCause();
  }

  List<MessageId> publish(List<String> values) {
    return joinAll(sendAll(producer, values));
  }

  List<Message> stored(String topic) {
    List<Message> all = new ArrayList<>();
    for (Optional<MessageId> next = Optional.of(MessageId.START); next.isPresent(); ) {
      Page<Message> page = consumer.read(topic, next.get(), 50_000).join();
      all.addAll(page.items());
      next = page.next();
    }
    return all;
  }

  GroupInfo group() {
    return admin.describeGroup("t", "g").join();
  }
}
