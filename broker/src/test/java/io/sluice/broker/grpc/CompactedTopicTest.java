package io.sluice.broker.grpc;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.sluice.broker.storage.StorageLimits;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.broker.testing.TestBroker;
import io.sluice.v1.AckRequest;
import io.sluice.v1.CreateTopicRequest;
import io.sluice.v1.Message;
import io.sluice.v1.NackRequest;
import io.sluice.v1.PublishRequest;
import io.sluice.v1.ReadRequest;
import io.sluice.v1.ReadResponse;
import io.sluice.v1.Retention;
import io.sluice.v1.SetRetentionRequest;
import io.sluice.v1.StoredMessage;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Compaction over sockets, with every block on disk. The topic is "t". */
class CompactedTopicTest extends ScratchFixture {
  private static final String PADDING = " ".repeat(200);

  private TestBroker broker;
  private Stubs stubs;
  private RespSocket redis;

  @BeforeEach
  void start() {
    // Segments are this small so that their waste is soon too much to wait for a quiet time.
    StorageLimits limits = new StorageLimits(16 << 10, 1 << 17, 1 << 18, 0, 0, 0, 1 << 20, 0, 0);
    broker = closeLater(new TestBroker(directory, 1L << 30, diskBytes -> limits));
    connect();
  }

  private void connect() {
    stubs = closeLater(new Stubs(broker.ports().grpc()));
    redis = closeLater(broker.resp());
  }

  private void compact() {
    SetRetentionRequest.Builder request =
        SetRetentionRequest.newBuilder()
            .setTopic("t")
            .setRetention(Retention.newBuilder().setCompact(true));
    assertThat(stubs.admin(stub -> stub.setRetention(request.build())).getRetention().getCompact())
        .isTrue();
  }

  /** Each message's value is its number. */
  private void publish(int from, int to, IntFunction<Object> key) {
    for (int first = from; first < to; first += 1000) {
      PublishRequest.Builder request = PublishRequest.newBuilder().setTopic("t");
      for (int i = first; i < Math.min(to, first + 1000); i++) {
        request.addMessages(
            Message.newBuilder()
                .setKey(ByteString.copyFromUtf8(key.apply(i).toString()))
                .setValue(ByteString.copyFromUtf8(i + PADDING)));
      }
      stubs.broker(stub -> stub.publish(request.build()));
    }
  }

  private List<Integer> numbers() {
    List<String> values = new ArrayList<>();
    ReadRequest.Builder request = ReadRequest.newBuilder().setTopic("t").setMaxMessages(5000);
    ReadResponse page;
    do {
      page = stubs.broker(stub -> stub.read(request.build()));
      values.addAll(Stubs.values(page.getMessagesList()));
      request.setStart(page.getNext());
    } while (page.hasNext());
    return values.stream().map(value -> Integer.valueOf(value.strip())).toList();
  }

  private void awaitLength(int length) {
    eventually(() -> assertThat(redis.call("XLEN t")).isEqualTo(":" + length));
  }

  private String add(String id, String fields) {
    return redis.call("XADD t " + id + " " + fields).replace("'", "");
  }

  @Test
  void diskSpaceComesBackAndItGoesOnAfterARestart() {
    // Every node keeps a message, so none can go whole.
    publish(0, 40_000, i -> i % 16 == 0 ? i : "hot");
    double fullBytes = broker.metric("segment_bytes");
    assertThat(fullBytes).isGreaterThan(7 << 20);
    compact();
    awaitLength(2501);
    assertThat(broker.metric("block_reads_total")).isPositive();
    assertThat(broker.metric("block_reads_in_place_total")).isZero();
    eventually(() -> assertThat(broker.metric("segment_bytes")).isLessThan(fullBytes / 3));

    publish(40_000, 42_000, i -> 16 * (i - 40_000));
    broker.restart();
    connect();
    awaitLength(2501);
    IntStream kept = IntStream.range(2000, 2500).map(i -> 16 * i);
    assertThat(numbers())
        .isEqualTo(IntStream.concat(kept, IntStream.range(39_999, 42_000)).boxed().toList());
  }

  @Test
  void aRestartInTheMiddleLosesNoKey() {
    publish(0, 20_000, i -> (i * 7919) % 3000);
    compact();
    eventually(() -> assertThat(redis.call("XLEN t")).isNotEqualTo(":20000"));
    broker.restart();
    connect();
    awaitLength(3000);
    assertThat(numbers()).isEqualTo(IntStream.range(17_000, 20_000).boxed().toList());
  }

  @Test
  void messagesThatWaitBehindTheirKeyStayInEveryPartition() {
    CreateTopicRequest topic =
        CreateTopicRequest.newBuilder().setTopic("t").setPartitions(3).build();
    stubs.admin(stub -> stub.createTopic(topic));
    publish(0, 30, i -> i % 10);
    List<StoredMessage> fetched = stubs.fetch(Stubs.fetchOf("c"));
    assertThat(fetched).hasSize(30);
    AckRequest.Builder ack = AckRequest.newBuilder().setTopic("t").setGroup("g");
    NackRequest.Builder nack =
        NackRequest.newBuilder().setTopic("t").setGroup("g").setDelayMs(600_000);
    for (StoredMessage message : fetched) {
      if (!message.getKey().toStringUtf8().equals("0")) {
        ack.addReceipts(Stubs.receiptOf(message));
      } else if (nack.getReceiptsCount() == 0) {
        nack.addReceipts(Stubs.receiptOf(message));
      }
    }
    stubs.broker(stub -> stub.nack(nack.build()));
    stubs.broker(stub -> stub.ack(ack.build()));
    compact();
    eventually(
        () ->
            assertThat(numbers())
                .containsExactlyInAnyOrder(0, 10, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29));
  }

  @Test
  void aTombstoneGoesOnlyAfterItsKeysValuesAndADay() {
    String pending = add("1-1", "key a value 0");
    add("1-2", "key b value 1");
    add("1-3", "key a value 2 sluice-tombstone 1");
    add("1-4", "key b value 3 sluice-tombstone 1");
    add("1-5", "value 4");
    add("*", "key c value 5 sluice-tombstone 1");
    redis.call("XGROUP CREATE t g $");
    redis.call("XCLAIM t g c 0 " + pending + " FORCE JUSTID");
    compact();
    eventually(() -> assertThat(numbers()).containsExactly(0, 2, 4, 5));
    redis.call("XACK t g " + pending);
    eventually(() -> assertThat(numbers()).containsExactly(4, 5));
  }

  @Test
  void aDamagedBlockIsPassedOverAndKeepsTheTombstonesBehindIt() throws IOException {
    String mark = "about-to-be-damaged";
    add("1-1", "key gone value " + mark);
    for (int i = 0; i < 2000; i++) {
      redis.send("XADD t 2-* key hot value " + "v".repeat(200));
    }
    IntStream.range(0, 2000).forEach(i -> redis.read());
    String tombstone = add("3-1", "key gone sluice-tombstone 1");
    eventually(() -> assertThat(broker.metric("journal_bytes")).isLessThan(1 << 18));
    broker.stop();
    try (Stream<Path> files = Files.list(directory.resolve("segments"))) {
      for (Path file : files.toList()) {
        String bytes = Files.readString(file, StandardCharsets.ISO_8859_1);
        Files.writeString(
            file, bytes.replace(mark, mark.replace('a', 'A')), StandardCharsets.ISO_8859_1);
      }
    }
    broker.start();
    connect();
    compact();
    eventually(() -> assertThat(redis.call("XRANGE t 2-200 +").split("hot")).hasSize(2));
    assertThat(broker.metric("block_read_failures_total")).isBetween(1.0, 6.0);
    assertThat(redis.call("XREVRANGE t + - COUNT 1")).contains(tombstone);
  }
}
