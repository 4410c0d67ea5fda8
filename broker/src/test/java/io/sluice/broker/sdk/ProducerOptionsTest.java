package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.client.Codec;
import io.sluice.client.Header;
import io.sluice.client.MessageId;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.SendResult;
import io.sluice.client.SluiceException.Reason;
import io.sluice.consumer.Message;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerMetrics;
import io.sluice.protocol.Limits;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Partitions, dedup IDs, delays, codecs and metrics. */
class ProducerOptionsTest extends SdkFixture {
  private static OutgoingMessage message(String value) {
    return OutgoingMessage.of("t", value);
  }

  @Test
  void eachMessageOfAPartitionedBatchGetsItsOwnId() {
    admin.createTopic("t", 8).join();
    List<String> values = numbers(5000);
    List<MessageId> ids =
        joinAll(values.stream().map(v -> producer.send("t", v, Codec.string(), v)).toList());

    Map<MessageId, String> stored =
        stored("t").stream().collect(Collectors.toMap(Message::id, Message::valueAsString));
    assertThat(ids).map(stored::get).isEqualTo(values);
    assertThat(ids.stream().map(MessageId::partition).distinct()).hasSize(8);
  }

  @Test
  void resultsTellDuplicatesAndDelayedMessagesFromTheRestOfTheirBatch() {
    SendResult first = producer.send(message("first").withDedupId("a")).join();
    Producer other = closeLater(Producer.connect(broker.url()));
    CompletableFuture<MessageId> plain = other.send("t", bytes("plain"));
    List<SendResult> results =
        joinAll(
            List.of(
                other.send(message("again").withDedupId("a")),
                other.send(message("soon").withDelay(Duration.ofMillis(300))),
                other.send(
                    message("next year").withDeliverAt(Instant.now().plus(Duration.ofDays(365)))),
                other.send(
                    message("overdue")
                        .withDeliverAt(Instant.MIN)
                        .withKey("k")
                        .withHeader("h", "1"))));

    assertThat(results).map(SendResult::duplicate).containsExactly(true, false, false, false);
    assertThat(results).map(SendResult::delayed).containsExactly(false, true, true, false);
    assertThat(results.get(0).id()).isEqualTo(first.id());
    eventually(
        () ->
            assertThat(stored("t"))
                .map(Message::valueAsString)
                .containsExactly("first", "plain", "overdue", "soon"));
    assertThat(stored("t").get(1).id()).isEqualTo(plain.join());
    assertThat(stored("t").get(2).headers()).containsExactly(Header.of("h", "1"));
    assertThat(admin.describeTopic("t").join().delayed()).isOne();
  }

  @Test
  void metricsCountEachOutcomeAndABadMessageFailsAlone() {
    SimpleMeterRegistry registry = new SimpleMeterRegistry();
    new ProducerMetrics(producer, "p").bindTo(registry);
    List<CompletableFuture<SendResult>> sent =
        List.of(
            producer.send(message("a").withDedupId("a")),
            producer.send(OutgoingMessage.of("t", new byte[Limits.MAX_MESSAGE_BYTES + 1])),
            producer.send(message("a").withDedupId("a")));
    producer.sendAtomically(List.of(message("b"), message("c"))).join();

    assertThat(failureOf(sent.get(1)).reason()).isEqualTo(Reason.MESSAGE_TOO_LARGE);
    assertThat(List.of("stored", "duplicate", "failed"))
        .map(
            outcome ->
                registry
                    .get("sluice.producer.messages")
                    .tags("producer", "p", "outcome", outcome)
                    .functionCounter()
                    .count())
        .containsExactly(3.0, 1.0, 1.0);
    assertThat(registry.get("sluice.producer.buffered").gauge().value()).isZero();
    assertThat(registry.get("sluice.producer.batches").functionTimer().count()).isBetween(2.0, 3.0);
  }

  @Test
  void theProducerWorksWithoutMicrometer() throws Exception {
    List<URL> rest = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!entry.contains("micrometer")) {
        rest.add(Path.of(entry).toUri().toURL());
      }
    }
    try (URLClassLoader loader =
        new URLClassLoader(rest.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      assertThatThrownBy(() -> loader.loadClass(ProducerMetrics.class.getName()))
          .isInstanceOf(NoClassDefFoundError.class);
      Class<?> type = loader.loadClass(Producer.class.getName());
      Thread thread = Thread.currentThread();
      ClassLoader usual = thread.getContextClassLoader();
      thread.setContextClassLoader(loader);
      try (AutoCloseable bare =
          (AutoCloseable) type.getMethod("connect", String.class).invoke(null, broker.url())) {
        ((CompletableFuture<?>)
                type.getMethod("send", String.class, byte[].class).invoke(bare, "t", bytes("v")))
            .join();
      } finally {
        thread.setContextClassLoader(usual);
      }
    }
    assertThat(stored("t")).hasSize(1);
  }
}
