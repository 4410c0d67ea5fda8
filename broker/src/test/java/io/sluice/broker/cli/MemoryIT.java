package io.sluice.broker.cli;

import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.testing.Crowd;
import io.sluice.broker.testing.GrpcSocket;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.broker.testing.TestBroker;
import io.sluice.client.SluiceException;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.producer.Producer;
import io.sluice.v1.ReadRequest;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * The resident size stays within {@code --memory}. {@code -Dmemory.mib} chooses another size,
 * {@code -Dmemory.seconds} a longer load, and {@code -Dmemory.backlog.mib} a larger backlog.
 */
@EnabledOnOs(OS.LINUX)
class MemoryIT extends ScratchFixture {
  private static final int MEMORY_MIB = Integer.getInteger("memory.mib", 384);
  private static final int LOAD_SECONDS = Integer.getInteger("memory.seconds", 5);
  private static final int BACKLOG_MIB = Integer.getInteger("memory.backlog.mib", 3 * MEMORY_MIB);
  private static final byte[] MEBIBYTE = new byte[1 << 20];
  private static final String LARGE = "x".repeat(3_000_000);

  private Program broker;
  private Broker.Ports ports;
  private String url;
  private Vertx vertx;
  private long endNanos;

  @BeforeEach
  void start() {
    broker = closeLater(new Program(directory, Launcher.serve("--memory " + MEMORY_MIB + "m")));
    ports = broker.ready();
    url = "sluice://127.0.0.1:" + ports.grpc();
    vertx = Vertx.vertx();
    closeLater(() -> vertx.close().await());
  }

  @Test
  void aFullBrokerUnderMixedLoadStaysWithinIt() throws IOException {
    RespSocket client = closeLater(new RespSocket(ports.resp()));
    client.callWith("XADD", "large", "*", "value", LARGE);
    for (int i = 0; i < 600; i++) {
      client.call("XGROUP CREATE large g" + i + " 0");
      closeLater(new RespSocket(ports.resp())).send("XREAD BLOCK 0 STREAMS quiet $");
      closeLater(new GrpcSocket(ports.grpc())).open("PublishStream").open("Fetch").open("Fetch");
    }
    String filler = "x".repeat(100_000);
    for (int i = 0; i < 500; i++) {
      client.callWith("XADD", "backlog", "*", "value", filler);
    }
    SmallStreams streams = new SmallStreams(client);
    streams.fill();
    streams.free(4 << 20); // Room for the producers.

    endNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(LOAD_SECONDS);
    new Crowd()
        .add(64, number -> publish())
        .add(8, this::subscribe)
        .add(8, number -> repeat(() -> converse("XADD", "busy", "*", "value", LARGE)))
        .add(8, number -> repeat(() -> converse("XRANGE", "backlog", "-", "+", "COUNT", "30")))
        .add(1, number -> repeat(() -> converse("XTRIM", "busy", "MAXLEN", "0")))
        .add(2, number -> repeat(() -> TestBroker.get(ports.http(), "/metrics")))
        .add(16, number -> repeat(this::stall))
        .join();

    assertThat(broker.errors()).contains("Memory: " + MEMORY_MIB + " MiB in all");
    assertStayedWithinMemory();
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored")
  void aBacklogOfSeveralTimesTheMemoryIsWrittenAndDrainedInOrder() throws IOException {
    byte[] noise = new byte[16 << 10];
    new Random(0).nextBytes(noise);
    int count = (int) (((long) BACKLOG_MIB << 20) / noise.length);
    Producer producer = closeLater(Producer.builder(url).vertx(vertx).connect());
    for (int i = 0; i < count; i++) {
      producer.send("t", ByteBuffer.wrap(noise.clone()).putInt(i).array());
    }
    producer.flush().join();

    Consumer consumer = closeLater(Consumer.builder(url).vertx(vertx).connect());
    for (int next = 0; next < count; ) {
      List<Message> batch = consumer.fetch("t", "g", 1000, Duration.ZERO).join();
      assertThat(batch).as("The messages from number %d", next).isNotEmpty();
      for (Message message : batch) {
        ByteBuffer.wrap(noise).putInt(next++);
        assertThat(Arrays.mismatch(message.value(), noise)).as("A wrong byte's place").isNegative();
      }
      consumer.ack(batch).join();
    }

    assertStayedWithinMemory();
  }

  @Test
  void aFullBrokerRefusesPublishesButGoesOnConsumingAckingAndTrimming() throws IOException {
    Producer producer =
        closeLater(Producer.builder(url).vertx(vertx).deadline(Duration.ofSeconds(1)).connect());
    Consumer consumer = closeLater(Consumer.builder(url).vertx(vertx).connect());
    RespSocket client = closeLater(new RespSocket(ports.resp()));
    for (int i = 0; i < 3; i++) {
      client.callWith("XADD", "t", "*", "value", LARGE);
    }
    SmallStreams streams = new SmallStreams(client);

    streams.fill();
    assertThatThrownBy(() -> producer.send("t", MEBIBYTE).join())
        .hasMessageContainingAll("what cannot move to disk", "--memory");
    for (int i = 0; i < 3; i++) {
      List<Message> batch = consumer.fetch("t", "g", 1, Duration.ZERO).join();
      assertThat(batch).hasSize(1);
      consumer.ack(batch).join();
    }
    assertThat(client.call("XPENDING t g")).startsWith("[:0 ");
    assertThat(client.call("XTRIM t MAXLEN 0")).isEqualTo(":3");

    streams.free(2 << 20);
    producer.send("t", MEBIBYTE).join();
    assertStayedWithinMemory();
  }

  @Test
  void manyProducersOfLargeBatchesAreSlowedAndLoseNothing() throws IOException {
    int producers = 64;
    int rounds = 4;
    RespSocket client = closeLater(new RespSocket(ports.resp()));
    List<Producer> all =
        Stream.generate(() -> closeLater(Producer.builder(url).vertx(vertx).connect()))
            .limit(producers)
            .toList();
    for (int round = 0; round < rounds; round++) {
      all.stream()
          .map(producer -> producer.send("t", MEBIBYTE))
          .toList()
          .forEach(CompletableFuture::join);
      assertThat(client.call("XTRIM t MAXLEN 0")).isEqualTo(":" + producers);
    }

    assertStayedWithinMemory();
  }

  @Test
  void idleProducersKeepNothingOfWhatTheySent() throws IOException {
    RespSocket client = closeLater(new RespSocket(ports.resp()));
    for (int i = 0; i < MEMORY_MIB / 4; i++) {
      closeLater(Producer.builder(url).vertx(vertx).connect())
          .send("t", new byte[3_000_000])
          .join();
      assertThat(client.call("XTRIM t MAXLEN 0")).isEqualTo(":1");
    }

    assertStayedWithinMemory();
  }

  private void assertStayedWithinMemory() throws IOException {
    assertThat(broker.process.isAlive()).as("The broker runs: %s", broker.errors()).isTrue();
    assertThat(broker.errors()).doesNotContain("OutOfMemory", "OutOfDirectMemory", "ERROR");
    long peakKib =
        Files.readAllLines(Path.of("/proc/" + broker.process.pid() + "/status")).stream()
            .filter(line -> line.startsWith("VmHWM:"))
            .map(line -> Long.parseLong(line.replaceAll("\\D", "")))
            .findAny()
            .orElseThrow();
    System.out.printf("Peak resident size: %d of %d MiB%n", peakKib >> 10, MEMORY_MIB);
    assertThat(peakKib).isLessThanOrEqualTo((long) MEMORY_MIB << 10);
  }

  private void repeat(Runnable step) {
    while (System.nanoTime() < endNanos && broker.process.isAlive()) {
      try {
        step.run();
      } catch (UncheckedIOException | SluiceException disconnectedOrRefused) {
        pause(50);
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void publish() {
    try (Producer producer =
        Producer.builder(url)
            .vertx(vertx)
            .deadline(Duration.ofSeconds(2))
            .maxBufferBytes(4 << 20)
            .connect()) {
      repeat(() -> producer.send("busy", MEBIBYTE));
    }
  }

  private void subscribe(int number) {
    try (Consumer consumer =
        Consumer.builder(url).vertx(vertx).deadline(Duration.ofSeconds(2)).connect()) {
      consumer.subscribe("backlog", "g" + number, message -> pause(10));
      repeat(() -> pause(50));
    }
  }

  private void converse(String... command) {
    try (RespSocket client = new RespSocket(ports.resp())) {
      client.callWith(command);
    }
  }

  /** On both ports, asks for large replies that it never reads, and leaves a request unfinished. */
  private void stall() {
    try (RespSocket resp = new RespSocket(ports.resp());
        GrpcSocket grpc = new GrpcSocket(ports.grpc())) {
      grpc.open("Read")
          .send(ReadRequest.newBuilder().setTopic("large").build().toByteArray())
          .endRequests();
      grpc.open("Publish").sendAllBut(1, new byte[4_000_000]);
      resp.sendRaw("XRANGE large - +\r\n".repeat(3) + "*2\r\n$4\r\nECHO\r\n$7000000\r\n" + LARGE);
      pause(1000);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
