package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.ScratchFixture;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Work that is within every limit must be slowed or refused, and never exhaust the heap. */
class SmallHeapIT extends ScratchFixture {
  private Program broker;
  private int port;

  private RespSocket start() {
    ProcessBuilder serve = Program.serve(Program.SLUICE_JAR, new Broker.Ports(0, 0, 0));
    serve
        .command()
        .addAll(
            1, List.of("-Xmx160m", "-XX:+UseSerialGC", "-Xmn32m", "-XX:+ExitOnOutOfMemoryError"));
    broker = closeLater(new Program(directory, serve));
    port = broker.ready().resp();
    return closeLater(new RespSocket(port));
  }

  @Test
  void aFullBrokerAnswersItsLargestReadAndStartsAgain() {
    RespSocket client = start();
    String value = "x".repeat(100_000);
    for (int i = 0; i < 700; i++) {
      client.callWith("XADD", "s", "*", "f", value);
    }
    new SmallStreams(client).fill();
    String keys = client.call("DBSIZE");
    assertThat(client.call("XRANGE s - +")).startsWith("-ERR the reply would be over");
    client.call("XGROUP CREATE s g 0");
    assertThat(client.call("XREADGROUP GROUP g c STREAMS s >")).hasSizeGreaterThan(4 << 20);

    broker.close();
    RespSocket restarted = start();
    assertThat(restarted.call("XLEN s")).isEqualTo(":700");
    assertThat(restarted.call("DBSIZE")).isEqualTo(keys);
  }

  @Test
  void aNearlyFullBrokerTakesItsLargestTransactionAndRefusesItsLargestCommand() {
    RespSocket client = start();
    String value = "x".repeat(100_000);
    SmallStreams streams = new SmallStreams(client);
    streams.fill();
    streams.free(6 << 20);
    client.call("MULTI");
    for (int i = 0; i < 83; i++) {
      assertThat(client.callWith("XADD", "s", "*", "f", value)).isEqualTo("+QUEUED");
    }

    assertThat(client.call("EXEC")).startsWith("['").doesNotContain("-OOM");
    assertThat(client.callWith("XADD", "s", "*", "f", value.repeat(83)))
        .startsWith("-ERR A message");
    assertThat(client.call("XLEN s")).isEqualTo(":83");
  }

  @Test
  void oneLargeMessageReachesManyWaitingGroups() {
    RespSocket client = start();
    List<RespSocket> readers = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      client.call("XGROUP CREATE s g" + i + " $ MKSTREAM");
      RespSocket reader = closeLater(new RespSocket(port));
      reader.sendRaw(
          RespSocket.encode("PING")
              + RespSocket.encode(
                  "XREADGROUP", "GROUP", "g" + i, "c", "BLOCK", "0", "STREAMS", "s", ">"));
      reader.read();
      readers.add(reader);
    }

    client.callWith("XADD", "s", "*", "f", "x".repeat(3_000_000));
    assertThat(readers)
        .allSatisfy(reader -> assertThat(reader.read()).hasSizeGreaterThan(3_000_000));
  }
}
