package io.sluice.broker.resp;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.TestBroker;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the port refuses, and that a refusal leaves nothing half done. */
class RespLimitsTest extends RespFixture {
  private static final String MEGABYTE = "x".repeat(1 << 20);

  @ParameterizedTest
  @ValueSource(strings = {"POST / HTTP/1.1", "GET /x HTTP/1.0", "DEL s HTTP/1.1", "PRI * HTTP/2.0"})
  void anHttpRequestIsDroppedBeforeAnyOfItRuns(String requestLine) {
    run("XADD s 1-1 f v");
    RespSocket browser = closeLater(broker.resp());
    browser.sendRaw(requestLine + "\r\nAccept: */*\r\n\r\nFLUSHALL\r\n");

    assertThatThrownBy(browser::read).isInstanceOf(UncheckedIOException.class);
    assertThat(run("XLEN s")).isEqualTo(":1");
  }

  @Test
  void theClientWithTheLargestUnfinishedRequestGoesWhenAllHoldTooMuch() {
    List<RespSocket> hoarders = new ArrayList<>();
    client.sendRaw("*2\r\n$4\r\nECHO\r\n$2\r\no");
    for (int i = 0; i < 8; i++) {
      hoarders.add(closeLater(broker.resp()));
      try {
        hoarders.get(i).sendRaw("*1\r\n$33000000\r\n" + MEGABYTE.repeat(30));
      } catch (UncheckedIOException dropped) {
        assertThat(i).as("the client that was dropped while it wrote").isGreaterThan(1);
      }
    }

    client.sendRaw("k\r\n");
    assertThat(client.read()).isEqualTo("'ok'");
    eventually(() -> assertThat(run("INFO stats")).containsPattern("evicted_clients:[4-6]\r"));
  }

  @Test
  void aTransactionOverALimitIsRefusedWhole() {
    run("XADD in 1-1 f v", "XGROUP CREATE in g 0", "XREADGROUP GROUP g c STREAMS in >");
    String tooLong = "k".repeat(1025);
    List<String> overLimit =
        List.of(
            "XADD out * f " + MEGABYTE.repeat(4),
            "XADD " + tooLong + " * f v",
            "XADD out IDMP p " + tooLong + " * f v",
            "XGROUP CREATE in " + tooLong + " 0");
    for (String publish : overLimit) {
      run("MULTI", "XACK in g 1-1");
      assertThat(client.call(publish)).startsWith("-ERR");
      assertThat(client.call("EXEC")).startsWith("-EXECABORT");
    }

    run("MULTI", "XACK in g 1-1");
    for (int i = 0; i < 63; i++) {
      run("XADD out * f " + MEGABYTE);
    }
    assertThat(client.call("XADD out * f " + MEGABYTE)).startsWith("-ERR a transaction may take");
    assertThat(client.call("EXEC")).startsWith("-EXECABORT");
    assertThat(run("XPENDING in g")).startsWith("[:1 ");
  }

  @Test
  void aFullBrokerRefusesATransactionWholeButTakesOneThatOnlyFrees() {
    useBrokerWith(20_000);
    run("XADD in 1-1 f v", "XGROUP CREATE in g 0", "XREADGROUP GROUP g c STREAMS in >");

    run(
        "MULTI",
        "XACK in g 1-1",
        "XADD out * f " + "x".repeat(10_000),
        "XADD out * f " + "x".repeat(10_000));
    assertThat(client.call("EXEC")).startsWith("-EXECABORT Transaction discarded because of: OOM");
    assertThat(run("EXISTS out")).isEqualTo(":0");
    assertThat(run("MULTI", "XACK in g 1-1", "XDEL in 1-1", "EXEC")).isEqualTo("[:1 :1]");
  }

  @Test
  void aCopyThatWouldNotFitIsRefused() {
    useBrokerWith(20_000);
    run("XADD t 1-1 f v");
    for (int i = 0; i < 30; i++) {
      run("XGROUP CREATE s g" + i + " 0 MKSTREAM");
    }

    assertThat(client.call("COPY s t REPLACE")).startsWith("-OOM");
    assertThat(run("XRANGE t - +")).isEqualTo("[['1-1' ['f' 'v']]]");
  }

  @Test
  void aTransactionDeletesNothingAfterAReadThatAFullBrokerCutShort() {
    useBrokerWith(20_000);
    run("XGROUP CREATE s g 0 MKSTREAM");
    for (int i = 0; i < 400; i++) {
      run("XADD s 1-* f v");
    }
    run("XREADGROUP GROUP g c COUNT 399 STREAMS s >");

    assertThat(run("MULTI", "XREADGROUP GROUP g c CLAIM 0 STREAMS s >", "DEL s", "EXEC"))
        .endsWith("reached a limit]");
    assertThat(run("XLEN s")).isEqualTo(":400");
  }

  @Test
  void aBlockingReadWaitsForRoomInsteadOfFailing() {
    TestBroker small = useBrokerWith(20_000);
    run("XGROUP CREATE s g 0 MKSTREAM");
    for (int i = 0; i < 400; i++) {
      run("XADD s 1-* f v");
    }
    run("XREADGROUP GROUP g c COUNT 399 STREAMS s >");

    RespSocket reader = blocked(small, "XREADGROUP GROUP g d BLOCK 0 STREAMS s >");
    assertThat(run("XREADGROUP GROUP g d BLOCK 150 STREAMS s >")).isEqualTo("nil[]");
    assertThat(run("XREADGROUP GROUP g e COUNT 1 CLAIM 0 STREAMS s >")).contains("'1-0'");
    run("XGROUP DELCONSUMER s g c");
    assertThat(reader.read()).isEqualTo("[['s' [['1-399' ['f' 'v']]]]]");
  }

  @Test
  void theReadsOfOneTransactionShareOneLimitAndItsPublishesStillRun() {
    useBrokerWith(8 << 20);
    run("XADD big 1-1 f " + MEGABYTE, "MULTI");
    for (int i = 0; i < 50; i++) {
      run("XRANGE big - +");
    }

    assertThat(run("XADD s 1-1 f v", "EXEC"))
        .hasSizeBetween(4 << 20, 5 << 20)
        .endsWith("-ERR not run: an earlier command met damage or reached a limit '1-1']");
  }

  @ParameterizedTest
  @ValueSource(strings = {"XRANGE big - +", "XREAD STREAMS big 0", "COPY big backup"})
  void aTransactionDeletesNothingAfterACommandThatReachedALimit(String reading) {
    useBrokerWith(8 << 20);
    for (int i = 0; i < 6; i++) {
      run("XADD big * f " + MEGABYTE);
    }
    // A copy shares the messages on disk, so only what stays in memory can make it too large.
    for (int i = 0; i < 3200; i++) {
      client.send("XGROUP CREATE big " + "g".repeat(1000) + i + " 0");
    }
    for (int i = 0; i < 3200; i++) {
      client.read();
    }

    assertThat(run("MULTI", reading, "DEL big", "EXEC")).endsWith("reached a limit]");
    assertThat(run("MULTI", reading, "XADD big MAXLEN 1 * f v", "EXEC", "XLEN big"))
        .isEqualTo(":7");
    assertThat(run("MULTI", "XADD big MAXLEN 2 * f v", "XLEN big", "EXEC")).endsWith(" :2]");
  }

  @Test
  void aFullBrokerTakesNoNewNamesOrForcedEntriesWithoutEnd() {
    useBrokerWith(100_000);
    run("XGROUP CREATE s g 0 MKSTREAM");
    StringBuilder ids = new StringBuilder();
    for (int i = 0; i < 2000; i++) {
      client.send("XADD s 1-" + i + " f v");
      ids.append(" 1-").append(i);
    }
    IntStream.range(0, 2000).forEach(i -> client.read());
    assertThat(client.call("XNACK s g FAIL IDS 2000" + ids + " FORCE")).startsWith("-OOM");
    assertThat(client.call("XCLAIM s g c 0" + ids + " FORCE JUSTID")).startsWith("-OOM");

    run("XREADGROUP GROUP g c COUNT 1 STREAMS s >");
    String name = "n".repeat(1000);
    for (int i = 0; i < 300; i++) {
      client.call("XREADGROUP GROUP g a" + i + name + " CLAIM 999999 NOACK STREAMS s >");
      client.call("XAUTOCLAIM s g b" + i + name + " 999999 0");
    }
    assertThat(Long.parseLong(run("MEMORY USAGE s").substring(1))).isLessThan(155_000);
    assertThat(client.call("RENAME s " + name)).startsWith("-OOM");
    assertThat(run("XAUTOCLAIM s g c 0 0 JUSTID")).contains("'1-0'");
  }

  @Test
  void newNamesCannotTakeTheRoomThatPendingEntriesHaveReserved() {
    useBrokerWith(100_000);
    run("XGROUP CREATE s g 0 MKSTREAM");
    IntStream.range(0, 1500).forEach(i -> client.send("XADD s 1-* f v"));
    IntStream.range(0, 1500).forEach(i -> client.read());
    run("XREADGROUP GROUP g c STREAMS s >");

    for (int i = 0; i < 50; i++) {
      assertThat(run("XREADGROUP GROUP g " + i + "n".repeat(1000) + " STREAMS s 0"))
          .isEqualTo("[['s' []]]");
    }
    assertThat(run("XINFO GROUPS s")).contains("'consumers' :4 ");
  }

  @Test
  void aSmallBrokerTakesFewerArguments() {
    useBrokerWith(8 << 20);
    client.sendRaw("*262145\r\n");
    assertThat(client.read()).endsWith("at most 262144 arguments");
  }

  @Test
  void aBlockedClientThatKeepsSendingIsDroppedAndTakesNothing() {
    TestBroker small = useBrokerWith(8 << 20);
    run("XGROUP CREATE s g $ MKSTREAM");
    RespSocket reader = blocked(small, "XREADGROUP GROUP g c BLOCK 0 STREAMS s >");

    assertThatThrownBy(() -> reader.sendRaw("PING\r\n".repeat(9_000_000)))
        .isInstanceOf(UncheckedIOException.class);
    assertThat(run("XADD s * f v", "XPENDING s g")).startsWith("[:0 ");
  }

  @Test
  void oneConnectionTooManyIsRefusedUntilAnotherLeaves() {
    TestBroker small = useBrokerWith(8 << 20);
    assertThat(run("CONFIG GET maxclients")).isEqualTo("['maxclients' '2048']");
    for (int i = 1; i < 2048; i++) {
      assertThat(closeLater(small.resp()).call("PING")).isEqualTo("+PONG");
    }

    assertThat(closeLater(small.resp()).read()).isEqualTo("-ERR max number of clients reached");
    run("QUIT");
    assertThatThrownBy(client::read).isInstanceOf(UncheckedIOException.class);
    eventually(() -> assertThat(closeLater(small.resp()).call("PING")).isEqualTo("+PONG"));
  }

  private TestBroker useBrokerWith(long memoryLimitBytes) {
    TestBroker small = closeLater(new TestBroker(directory.resolve("small"), memoryLimitBytes));
    client = closeLater(small.resp());
    return small;
  }

  @Test
  void aGroupThatNeverAcksDoesNotStopOneThatDoes() {
    TestBroker small = closeLater(new TestBroker(directory.resolve("hoarded"), 1 << 20));
    RespSocket socket = closeLater(small.resp());
    IntStream.range(0, 20_000).forEach(i -> socket.send("XADD s * f v"));
    IntStream.range(0, 20_000).forEach(i -> socket.read());
    socket.call("XGROUP CREATE s hoarder 0");
    socket.call("XGROUP CREATE s worker 0");
    String reply;
    do {
      reply = socket.call("XREADGROUP GROUP hoarder c COUNT 100 STREAMS s >");
    } while (reply.startsWith("["));

    assertThat(reply).startsWith("-OOM");
    assertThat(socket.call("XADD s * f v")).startsWith("-OOM");
    assertThat(socket.call("XREADGROUP GROUP worker c COUNT 100 STREAMS s >"))
        .startsWith("[['s' [[");
  }
}
