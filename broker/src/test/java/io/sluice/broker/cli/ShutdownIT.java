package io.sluice.broker.cli;

import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.testing.Crowd;
import io.sluice.broker.testing.GrpcSocket;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Subscription;
import io.sluice.producer.Producer;
import io.sluice.v1.ReadRequest;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** Sends SIGTERM to the packaged broker while all kinds of client are at work on it. */
class ShutdownIT extends ScratchFixture {
  private static final int PRODUCERS = 2;
  private static final String LARGE = "x".repeat(3_000_000);

  private final AtomicLong confirmedByGrpc = new AtomicLong();
  private final AtomicLong confirmedByResp = new AtomicLong();
  private Program broker;
  private Broker.Ports ports;

  private RespSocket start() {
    ProcessBuilder serve = Program.serve(Program.SLUICE_JAR, new Broker.Ports(0, 0, 0));
    broker = closeLater(new Program(directory, serve));
    ports = broker.ready();
    return connect();
  }

  private RespSocket connect() {
    return closeLater(new RespSocket(ports.resp()));
  }

  private String url() {
    return "sluice://127.0.0.1:" + ports.grpc();
  }

  @Test
  void whatHasRunIsAnsweredAndTheBrokerExitsInTime() throws IOException {
    RespSocket late = start();
    late.callWith("XADD", "large", "*", "value", LARGE);
    late.send("XRANGE large - +");
    RespSocket blocked = connect();
    blocked.send("XREAD BLOCK 0 STREAMS quiet $");
    connect().sendRaw("XRANGE large - +\r\n".repeat(50));
    byte[] read = ReadRequest.newBuilder().setTopic("large").build().toByteArray();
    closeLater(new GrpcSocket(ports.grpc())).open("Read").send(read).endRequests();
    Subscription subscription =
        closeLater(Consumer.builder(url()).deadline(Duration.ofSeconds(1)).connect())
            .subscribe("grpc", "g", message -> {});
    RespSocket pipeline = connect();
    Crowd crowd =
        new Crowd()
            .add(PRODUCERS, number -> publishUntilStopped())
            .add(1, number -> writeUntilClosed(pipeline))
            .add(1, number -> countRepliesUntilClosed(pipeline));
    eventually(() -> assertThat(subscription.acknowledged()).isGreaterThan(5000));
    eventually(() -> assertThat(confirmedByResp).hasValueGreaterThan(5000));

    long signalNanos = System.nanoTime();
    broker.process.destroy();
    assertThatThrownBy(blocked::read).hasCauseInstanceOf(EOFException.class);
    pause(500);
    assertThat(broker.process.isAlive()).as("It waits for those that do not read").isTrue();
    for (int port : new int[] {ports.grpc(), ports.resp(), ports.http()}) {
      assertThatThrownBy(() -> new RespSocket(port)).hasCauseInstanceOf(ConnectException.class);
    }
    assertThat(late.read()).contains(LARGE);
    assertThat(broker.exitCode()).isZero();
    assertThat(Duration.ofNanos(System.nanoTime() - signalNanos)).isLessThan(Duration.ofSeconds(5));
    assertThat(broker.errors()).doesNotContain("WARN", "ERROR");

    crowd.join();
    RespSocket restarted = start();
    assertThat(restarted.call("XLEN grpc")).isEqualTo(":" + confirmedByGrpc);
    assertThat(restarted.call("XLEN resp")).isEqualTo(":" + confirmedByResp);
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void publishUntilStopped() {
    try (Producer producer =
        Producer.builder(url()).deadline(Duration.ofSeconds(4)).maxBufferBytes(1 << 20).connect()) {
      while (broker.process.isAlive()) {
        producer.send("grpc", new byte[500]).thenRun(confirmedByGrpc::incrementAndGet);
      }
    }
  }

  private static void writeUntilClosed(RespSocket client) {
    String commands = RespSocket.encode("XADD", "resp", "*", "f", "v").repeat(100);
    assertThatThrownBy(
            () -> {
              while (true) {
                client.sendRaw(commands);
                pause(1);
              }
            })
        .isInstanceOf(UncheckedIOException.class);
  }

  private void countRepliesUntilClosed(RespSocket client) {
    assertThatThrownBy(
            () -> {
              while (client.read().startsWith("'")) {
                confirmedByResp.incrementAndGet();
              }
            })
        .hasCauseInstanceOf(EOFException.class);
  }
}
