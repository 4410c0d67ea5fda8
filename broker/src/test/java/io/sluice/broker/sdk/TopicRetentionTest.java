package io.sluice.broker.sdk;

import static io.sluice.broker.sdk.SdkFixture.failureOf;
import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.client.Retention.KEEP_ALL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.storage.StorageLimits;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.broker.testing.TestBroker;
import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.client.MessageId;
import io.sluice.client.Retention;
import io.sluice.client.SluiceException.Reason;
import io.sluice.client.TopicInfo;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.producer.Producer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Retention over sockets and on real files. The topic is "t". */
class TopicRetentionTest extends ScratchFixture {
  private static final int VALUE_BYTES = 1000;

  private TestBroker broker;
  private Admin admin;

  private void use(TestBroker started) {
    broker = closeLater(started);
    admin = closeLater(Admin.connect(broker.url()));
  }

  private void startCold() {
    use(TestBroker.cold(directory, 16 << 10));
  }

  private List<MessageId> publish(int count) {
    try (Producer producer = Producer.connect(broker.url())) {
      return SdkFixture.joinAll(
          IntStream.range(0, count)
              .mapToObj(i -> producer.send("t", new byte[VALUE_BYTES]))
              .toList());
    }
  }

  private TopicInfo topic() {
    return admin.describeTopic("t").join();
  }

  private void awaitMessages(long count) {
    eventually(() -> assertThat(topic().messages()).isEqualTo(count));
  }

  private List<Path> files() {
    try (Stream<Path> all = Files.walk(directory)) {
      return all.filter(Files::isRegularFile).toList();
    } catch (IOException | UncheckedIOException deletedMeanwhile) {
      return files();
    }
  }

  private long directoryBytes() {
    return files().stream().mapToLong(file -> file.toFile().length()).sum();
  }

  @Test
  void itIsSetAtCreationReplacedWholeAndKeptOverARestart() {
    use(new TestBroker(directory));
    Retention first = KEEP_ALL.withMaxAge(Duration.ofDays(7)).withDiscardUnacked(true);
    assertThat(admin.createTopic("t", first).join().retention()).isEqualTo(first);
    Retention second = KEEP_ALL.withMaxBytes(10L << 30).withMaxCount(5).withWhenAcked(true);
    admin.setRetention("t", second).join();
    broker.restart();
    assertThat(topic().retention()).isEqualTo(second);
    publish(8);
    awaitMessages(5);
    assertThat(admin.setRetention("t", KEEP_ALL).join().retention()).isEqualTo(KEEP_ALL);
  }

  @Test
  void badValuesAreRefusedAndChangeNothing() {
    use(new TestBroker(directory));
    assertThat(failureOf(admin.createTopic("t", KEEP_ALL.withDiscardUnacked(true))))
        .hasMessageContaining("needs a limit");
    assertThat(failureOf(admin.setRetention("t", KEEP_ALL)).reason())
        .isEqualTo(Reason.TOPIC_NOT_FOUND);
    assertThatThrownBy(() -> KEEP_ALL.withMaxCount(0)).hasMessageContaining("at least 1");
    assertThatThrownBy(() -> KEEP_ALL.withMaxAge(Duration.ofNanos(5)))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void coldMessagesWaitForTheirAcksUntilTheTopicSaysToDiscard() {
    startCold();
    publish(2000);
    Consumer consumer = closeLater(Consumer.connect(broker.url()));
    List<Message> acked = new ArrayList<>(consumer.fetch("t", "g", 1003, Duration.ZERO).join());
    Message stuck = acked.remove(500);
    acked.remove(40);
    acked.remove(3);
    consumer.ack(acked).join();
    admin.setRetention("t", KEEP_ALL.withMaxCount(95)).join();
    awaitMessages(1000);
    consumer.ack(stuck).join();
    awaitMessages(999);
    String counter = "group_discarded_messages_total{group=\"g\",partition=\"0\",topic=\"t\"}";
    assertThat(broker.metric(counter)).isZero();

    admin.setRetention("t", KEEP_ALL.withMaxCount(95).withDiscardUnacked(true)).join();
    awaitMessages(95);
    assertThat(broker.metric(counter)).isEqualTo(999 - 95);
    assertThat(admin.describeGroup("t", "g").join())
        .extracting(GroupInfo::lag, GroupInfo::pending)
        .containsExactly(95L, 0L);
    assertThat(broker.metric("block_reads_total")).isPositive();
    assertThat(broker.metric("block_reads_in_place_total")).isZero();
  }

  @Test
  void diskSpaceComesBackAndItGoesOnFromACheckpoint() {
    startCold();
    publish(20_000);
    long fullBytes = directoryBytes();
    assertThat(fullBytes).isGreaterThan(20_000L * VALUE_BYTES);
    Retention retention = KEEP_ALL.withMaxBytes(1 << 20);
    admin.setRetention("t", retention).join();
    eventually(() -> assertThat(directoryBytes()).isLessThan(fullBytes / 4));

    broker.restart();
    assertThat(topic().retention()).isEqualTo(retention);
    publish(500);
    eventually(() -> assertThat(topic().bytes()).isBetween(1L << 20, (1L << 20) + (16 << 10)));
  }

  @Test
  void itIsSetAndAppliedWhileMemoryIsFull() {
    use(new TestBroker(directory, 2 << 20));
    publish(1000);
    admin.createGroup("t", "g").join();
    RespSocket redis = closeLater(broker.resp());
    String name = "g".repeat(900);
    for (int i = 0; redis.call("XGROUP CREATE t " + name + i + " $").equals("+OK"); ) {
      i++;
    }
    assertThat(redis.call("XADD t * value v")).startsWith("-OOM");
    admin.setRetention("t", KEEP_ALL.withMaxCount(1).withDiscardUnacked(true)).join();
    awaitMessages(1);
  }

  @Test
  void itIsSetAndAppliedWhileTheDiskIsFull() {
    AtomicLong reserveBytes = new AtomicLong();
    use(
        new TestBroker(
            directory,
            1L << 30,
            diskBytes ->
                new StorageLimits(
                    16 << 10, 1 << 20, 1 << 18, 0, 0, 0, 1 << 20, reserveBytes.get(), 0)));
    publish(5000);
    reserveBytes.set(Long.MAX_VALUE / 2);
    broker.restart();
    assertThat(closeLater(broker.resp()).call("XADD t * value v")).contains("disk is nearly full");
    admin.setRetention("t", KEEP_ALL.withMaxCount(30)).join();
    awaitMessages(30);
    eventually(() -> assertThat(broker.metric("segment_bytes")).isLessThan(2 << 20));
  }

  @Test
  void aDamagedBlockIsPassedOverAndNotReadAgainAndAgain() throws IOException {
    startCold();
    RespSocket redis = closeLater(broker.resp());
    String mark = "this message is about to be damaged";
    String stuck = redis.callWith("XADD", "t", "*", "value", mark).replace("'", "");
    publish(2000);
    redis.call("XGROUP CREATE t g $");
    redis.call("XCLAIM t g c 0 " + stuck + " FORCE JUSTID");
    eventually(() -> assertThat(broker.metric("journal_bytes")).isLessThan(1 << 18));
    broker.stop();
    for (Path file : files()) {
      if (file.toString().endsWith(".segment")) {
        Files.writeString(
            file,
            Files.readString(file, ISO_8859_1).replace(mark, mark.replace('t', 'T')),
            ISO_8859_1);
      }
    }
    broker.start();

    admin.setRetention("t", KEEP_ALL.withWhenAcked(true)).join();
    eventually(() -> assertThat(topic().messages()).isBetween(2L, 20L));
    double failures = broker.metric("block_read_failures_total");
    assertThat(failures).isBetween(1.0, 2.0);
    long left = topic().messages();
    publish(1);
    closeLater(broker.resp()).call("XGROUP SETID t g $");
    awaitMessages(left);
    assertThat(broker.metric("block_read_failures_total")).isEqualTo(failures);
  }
}
