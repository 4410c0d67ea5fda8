package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.storage.StorageLimits;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.SegmentDamage;
import io.sluice.broker.testing.TestBroker;
import io.sluice.client.MessageId;
import io.sluice.client.SluiceException;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.producer.Producer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The SDKs on messages that are on disk alone. */
class ColdConsumingTest extends SdkFixture {
  private static final List<String> VALUES =
      numbers(5000).stream().map(number -> "<" + number + ">" + "v".repeat(60)).toList();

  private List<MessageId> ids;

  @Override
  protected TestBroker newBroker(Path dataDir) {
    return TestBroker.cold(dataDir, 8192);
  }

  @BeforeEach
  void publishAll() {
    ids = publish(VALUES);
    eventually(
        () -> assertThat(broker.metric("segment_written_bytes_total")).isGreaterThan(300_000));
  }

  @Test
  void aSubscriptionDrainsInOrder() {
    List<String> handled = new CopyOnWriteArrayList<>();

    closeLater(consumer.subscribe("t", "g", message -> handled.add(message.valueAsString())));

    eventually(() -> assertThat(handled).hasSameSizeAs(VALUES));
    assertThat(handled).isEqualTo(VALUES);
    assertReadOffTheLoop();
  }

  @Test
  void fetchesClaimsRetriesAndLagAreAsFromMemory() {
    assertThat(valuesOf(stored("t"))).isEqualTo(VALUES);

    List<Message> fetched = fetchInFull(consumer, 1234);
    assertThat(valuesOf(fetched)).isEqualTo(VALUES.subList(0, 1234));
    assertThat(group().lag()).isEqualTo(5000 - 1234);
    assertThat(broker.get("/metrics").body())
        .containsPattern("sluice_group_lag_messages\\{.*} 3766");

    assertThat(
            consumer
                .claim("t", "g", ids.get(777), Duration.ZERO)
                .join()
                .orElseThrow()
                .valueAsString())
        .isEqualTo(VALUES.get(777));
    assertThat(valuesOf(consumer.autoClaim("t", "g", Duration.ZERO, 500).join().messages()))
        .isEqualTo(VALUES.subList(0, 500));

    consumer.nack(fetched.subList(1000, 1100), Duration.ZERO).join();
    assertThat(valuesOf(consumer.fetch("t", "g", 100, Duration.ofSeconds(10)).join()))
        .isEqualTo(VALUES.subList(1000, 1100));
    assertReadOffTheLoop();
  }

  @Test
  void retriesInMoreBlocksThanMayBeLoadedComeInShorterReplies() {
    broker = closeLater(TestBroker.cold(directory.resolve("small"), 8192, 128 << 10));
    connect();
    publishAll();
    List<Message> fetched = fetchInFull(consumer, 5000);
    List<Message> failed = IntStream.range(0, 50).map(i -> 100 * i).mapToObj(fetched::get).toList();
    consumer.nack(failed, Duration.ZERO).join();

    List<Message> again = new ArrayList<>(consumer.fetch("t", "g", 50, Duration.ZERO).join());
    assertThat(again).hasSizeBetween(1, 49);
    again.addAll(fetchInFull(consumer, 50 - again.size()));

    assertThat(valuesOf(again)).isEqualTo(valuesOf(failed));
    assertReadOffTheLoop();
  }

  @Test
  void aGroupStopsAtDamageAndSkipsNothing() throws IOException {
    Path segment = SegmentDamage.toBlockWith(directory.resolve("data"), VALUES.get(2500));
    fetchInFull(consumer, 2000);

    SluiceException failure = failureOf(consumer.fetch("t", "g", 2000, Duration.ZERO));

    assertThat(failure.reason()).isEqualTo(SluiceException.Reason.DATA_DAMAGED);
    assertThat(failure).hasMessageContaining(segment + " is damaged at offset ");
    assertThat(group().lag()).isEqualTo(3000);
  }

  @Test
  void aNearlyFullDiskRefusesOnlyPublishes() {
    broker.stop();
    StorageLimits noRoom =
        new StorageLimits(8192, 1 << 20, 1 << 18, 0, 0, 0, 1 << 20, Long.MAX_VALUE / 2, 0);
    TestBroker full =
        closeLater(new TestBroker(directory.resolve("data"), 1 << 30, diskBytes -> noRoom));
    Producer refused =
        closeLater(Producer.builder(full.url()).deadline(Duration.ofSeconds(1)).connect());
    Consumer draining = closeLater(Consumer.connect(full.url()));
    RespSocket redis = closeLater(full.resp());

    assertThat(failureOf(refused.send("t", bytes("more"))))
        .hasMessageContaining("disk is nearly full");
    assertThat(redis.call("XADD t * f v")).startsWith("-DISKFULL ");
    assertThat(full.metric("disk_full")).isEqualTo(1);

    List<Message> fetched = draining.fetch("t", "g", 5000, Duration.ZERO).join();
    draining.ack(fetched).join();
    assertThat(redis.call("XPENDING t g")).startsWith("[:0 ");
    assertThat(fetched).hasSize(5000);
    assertThat(redis.call("XTRIM t MAXLEN 0")).isEqualTo(":5000");
    eventually(() -> assertThat(full.metric("segment_bytes")).isZero());
  }

  private void assertReadOffTheLoop() {
    assertThat(broker.metric("block_reads_total")).isPositive();
    assertThat(broker.metric("block_reads_in_place_total")).isZero();
  }

  private static List<String> valuesOf(List<Message> messages) {
    return messages.stream().map(Message::valueAsString).toList();
  }

  private static List<Message> fetchInFull(Consumer from, int count) {
    List<Message> all = new ArrayList<>();
    while (all.size() < count) {
      all.addAll(from.fetch("t", "g", Math.min(count - all.size(), 500), Duration.ZERO).join());
    }
    return all;
  }
}
