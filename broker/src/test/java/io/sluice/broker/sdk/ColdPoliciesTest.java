package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.TestBroker;
import io.sluice.client.MessageId;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.Policy;
import io.sluice.client.SendResult;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Policies on a broker that caches nothing, and can load only a few small blocks at a time. */
class ColdPoliciesTest extends SdkFixture {
  @Override
  protected TestBroker newBroker(Path dataDir) {
    return TestBroker.cold(dataDir, 4096, 12 << 10);
  }

  private List<MessageId> fill(String topic, int count, int keys, Duration delay) {
    return joinAll(
            IntStream.range(0, count)
                .mapToObj(
                    n ->
                        producer.send(
                            OutgoingMessage.of(topic, n + " ".repeat(100))
                                .withKey("k" + n % keys)
                                .withDelay(delay.multipliedBy(n % 7))))
                .toList())
        .stream()
        .map(SendResult::id)
        .toList();
  }

  private List<Message> fetch() {
    return consumer.fetch("t", "g", 5000, Duration.ofSeconds(20)).join();
  }

  private static int number(Message message) {
    return Integer.parseInt(message.valueAsString().strip());
  }

  @Test
  void keysStayInOrderThroughARestartAndDeadLettersComeBackFromTheMiddleOfABlock() {
    fill("t", 1500, 40, Duration.ZERO);
    List<Message> first = fetch();
    consumer
        .fetch("t", "g", 5000, Duration.ZERO)
        .join()
        .forEach(more -> consumer.nack(List.of(more), Nack.release()).join());
    broker.restart();
    consumer.nack(first, Nack.release()).join();
    Map<String, Integer> latest = new HashMap<>();
    for (int seen = 0; seen < 1500; ) {
      List<Message> batch = fetch();
      batch.forEach(
          message ->
              assertThat(latest.put(message.keyAsString(), number(message)))
                  .isEqualTo(number(message) < 40 ? null : number(message) - 40));
      consumer.nack(batch, Nack.deadLetter("e".repeat(1000))).join();
      seen += batch.size();
    }
    eventually(() -> assertThat(group().deadLetters()).isEqualTo(1500));
    List<Message> letters = stored("t.g.dlq");
    assertThat(
            admin.redrive("t", "g", letters.get(1).id(), letters.get(1498).id()).join().redriven())
        .isEqualTo(1498);
    assertThat(group().lag()).isEqualTo(1498);
  }

  @Test
  void aGroupOfManyPartitionsCanBeMadeMovedAndPaused() {
    admin.createTopic("t", 16).join();
    MessageId early =
        fill("t", 800, 800, Duration.ZERO).stream()
            .max(Comparator.comparing(MessageId::ms))
            .orElseThrow();
    eventually(() -> assertThat(System.currentTimeMillis()).isGreaterThan(early.ms()));
    fill("t", 3000, 3000, Duration.ZERO);
    broker.restart();
    assertThat(admin.createGroupAfter("t", "g", new MessageId(0, early.ms(), 9999)).join().lag())
        .isEqualTo(3000);
    broker.restart();
    assertThat(admin.pause("t", "g").join().lag()).isEqualTo(3000);
    admin.seekToStart("t", "g").join();
    assertThat(admin.seek("t", "g", Instant.ofEpochMilli(early.ms() + 1)).join().lag())
        .isEqualTo(3000);
  }

  @Test
  void keysThatCanGiveNothingDoNotKeepARedisWorkerFromOneThatCan() {
    RespSocket redis = closeLater(broker.resp());
    for (String topic : List.of("a", "b", "t")) {
      fill(topic, 500, 1, Duration.ZERO);
      admin.setPolicy(topic, "g", Policy.EMPTY.withMaxHeld(1)).join();
    }
    assertThat(redis.call("XREADGROUP GROUP g w STREAMS a >")).contains("'0 ");
    assertThat(redis.call("XREADGROUP GROUP g w STREAMS b >")).contains("'0 ");
    assertThat(redis.call("XREADGROUP GROUP g w STREAMS a b t > > >")).startsWith("[['t' ");
  }

  @Test
  void delayedMessagesComeFromTheDisk() {
    fill("t", 1400, 1400, Duration.ofMillis(150));
    broker.restart();
    eventually(() -> assertThat(admin.describeTopic("t").join().messages()).isEqualTo(1400));
    assertThat(stored("t")).map(ColdPoliciesTest::number).doesNotHaveDuplicates().hasSize(1400);
  }
}
