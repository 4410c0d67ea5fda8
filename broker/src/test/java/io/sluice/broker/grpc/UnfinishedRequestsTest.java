package io.sluice.broker.grpc;

import static io.sluice.broker.grpc.Stubs.publishOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.testing.GrpcSocket;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.broker.testing.TestBroker;
import io.sluice.producer.Producer;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** This broker has the lowest limits: 16 MiB of requests, 2,048 calls and 1,024 connections. */
class UnfinishedRequestsTest extends ScratchFixture {
  private static final byte[] LARGE = publishOf("t", "x".repeat(3_000_000)).build().toByteArray();

  private TestBroker broker;

  @BeforeEach
  void startBroker() {
    broker = closeLater(new TestBroker(directory.resolve("data"), 64 << 20));
  }

  private GrpcSocket connect() throws IOException {
    return closeLater(new GrpcSocket(broker.ports().grpc()));
  }

  private static void assertDisconnected(GrpcSocket client) {
    assertThatThrownBy(client::awaitReply)
        .isInstanceOfAny(EOFException.class, SocketException.class);
  }

  @Test
  void aClientThatStopsInMidRequestIsDisconnectedWhileOthersAreServed() throws IOException {
    GrpcSocket stalled = connect().open("Publish").sendAllBut(1, LARGE);

    closeLater(Producer.connect(broker.url())).send("t", new byte[3_000_000]).join();
    assertDisconnected(stalled);
    assertThat(closeLater(broker.resp()).call("XLEN t")).isEqualTo(":1");
  }

  @Test
  void aConnectionThatStartsTooManyRequestsLosesTheNewest() throws IOException {
    GrpcSocket client = connect();
    for (int i = 0; i < 3; i++) {
      client.open("Publish").sendAllBut(1, LARGE);
    }

    assertThat(client.nextResetCall()).isEqualTo(2);
  }

  @Test
  void aUnaryRequestCountsUntilItsCallIsEnded() throws IOException {
    GrpcSocket client = connect();
    for (int i = 0; i < 3; i++) {
      client.open("Publish").send(LARGE);
    }

    assertThat(client.nextResetCall()).isEqualTo(2);
  }

  @Test
  void callsAreLimitedOverAllConnections() throws IOException {
    byte[] small = publishOf("t", "x").build().toByteArray();
    GrpcSocket full = null;
    for (int connection = 0; connection < 8; connection++) {
      full = connect();
      for (int call = 0; call < 256; call++) {
        full.open("PublishStream");
      }
      full.send(small).awaitReply();
    }
    assertThat(connect().open("PublishStream").nextResetCall()).isZero();

    full.close();
    closeLater(Producer.connect(broker.url())).send("t", new byte[1]).join();
  }

  @Test
  void connectionsAreLimited() throws IOException {
    for (int i = 0; i < 1024; i++) {
      connect();
    }

    assertThatThrownBy(() -> connect().awaitReply())
        .isInstanceOfAny(EOFException.class, SocketException.class);
  }
}
