package io.sluice.broker.resp;

import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.settled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.TestBroker;
import io.sluice.client.Admin;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.junit.jupiter.api.Test;

class RespPortTest extends RespFixture {
  @Test
  void entriesGroupsAndPendingListsSurviveARestart() {
    assertThat(client.call("XADD s 1-1 a 1 b 2")).isEqualTo("'1-1'");
    assertThat(client.call("xadd s 1-* a 3")).isEqualTo("'1-2'");
    assertThat(client.call("XADD s 18446744073709551615-7 a 4"))
        .isEqualTo("'18446744073709551615-7'");
    assertThat(client.call("XGROUP CREATE s g 0")).isEqualTo("+OK");
    assertThat(client.call("XREADGROUP GROUP g c COUNT 2 STREAMS s >"))
        .isEqualTo("[['s' [['1-1' ['a' '1' 'b' '2']] ['1-2' ['a' '3']]]]]");
    assertThat(client.call("XACK s g 1-1 9-9")).isEqualTo(":1");

    broker.restart();
    client = closeLater(broker.resp());
    assertThat(client.call("XLEN s")).isEqualTo(":3");
    assertThat(client.call("XRANGE s (1-1 1")).isEqualTo("[['1-2' ['a' '3']]]");
    assertThat(client.call("XPENDING s g")).isEqualTo("[:1 '1-2' '1-2' [['c' '1']]]");
    assertThat(client.call("XREADGROUP GROUP g c STREAMS s 0"))
        .isEqualTo("[['s' [['1-2' ['a' '3']]]]]");
    assertThat(client.call("XPENDING s g - + 10")).matches("\\[\\['1-2' 'c' :\\d+ :2]]");
    assertThat(client.call("XADD s * a 5")).isEqualTo("'18446744073709551615-8'");
  }

  @Test
  void keysFieldsAndValuesAreAnyBytes() {
    String bytes = "\0\r\n\u00ff$*";
    client.callWith("XADD", bytes, "1-1", bytes, bytes, "", "");

    assertThat(client.callWith("XRANGE", bytes, "-", "+"))
        .isEqualTo("[['1-1' ['" + bytes + "' '" + bytes + "' '' '']]]");
  }

  @Test
  void aQuotedNameCannotForgeAReply() {
    assertThat(client.callWith("XPENDING", "a\r\n+OK", "g"))
        .isEqualTo("-NOGROUP No such key 'a  +OK' or consumer group 'g'");
    assertThat(client.call("PING")).isEqualTo("+PONG");
  }

  @Test
  void aRefusedCommandChangesNothing() {
    assertThat(client.call("XADD s 0-0 f v")).startsWith("-ERR The ID specified in XADD must be");
    assertThat(client.callWith("XADD", "s", "*", "f", "x".repeat(4 << 20)))
        .startsWith("-ERR A message takes 4194305 bytes");
    assertThat(client.callWith("XADD", "k".repeat(1025), "*", "f", "v")).contains("1024 bytes");
    assertThat(client.call("XGROUP CREATE s g nonsense MKSTREAM")).startsWith("-ERR Invalid");
    assertThat(client.call("XADD s NOMKSTREAM * f v")).isEqualTo("nil");
    assertThat(client.call("SET a b")).startsWith("-ERR unknown command 'SET'");

    assertThat(closeLater(Admin.connect(broker.url())).listTopics().join()).isEmpty();
  }

  @Test
  void aProtocolErrorIsAnsweredAfterTheEarlierRepliesAndEndsTheConnection() {
    client.sendRaw(RespSocket.encode("XADD", "s", "1-1", "f", "v") + "*1\r\nGET\r\n");

    assertThat(client.read()).isEqualTo("'1-1'");
    assertThat(client.read()).isEqualTo("-ERR Protocol error: expected '$', got 'G'");
    assertThatThrownBy(client::read).isInstanceOf(UncheckedIOException.class);
  }

  @Test
  void blockedReadersAreServedInOrderAndThenGoOnWithTheirPipelines() {
    client.call("XGROUP CREATE s g $ MKSTREAM");
    client.call("XGROUP CREATE t g $ MKSTREAM");
    RespSocket first = blocked("XREADGROUP GROUP g first BLOCK 0 STREAMS s t > >");
    RespSocket second = blocked("XREADGROUP GROUP g second BLOCK 0 STREAMS t >");
    first.send("XLEN t");

    client.call("XADD t 1-1 f v");
    assertThat(first.read()).isEqualTo("[['t' [['1-1' ['f' 'v']]]]]");
    assertThat(first.read()).isEqualTo(":1");
    client.call("XADD t 2-1 f v");
    assertThat(second.read()).isEqualTo("[['t' [['2-1' ['f' 'v']]]]]");
  }

  @Test
  void aBlockedReadEndsWithItsTimeoutOrItsTopic() {
    client.call("XGROUP CREATE s g $ MKSTREAM");
    assertThat(client.call("XREADGROUP GROUP g c BLOCK 20 STREAMS s >")).isEqualTo("nil[]");

    RespSocket reader = blocked("XREADGROUP GROUP g c BLOCK 0 STREAMS s >");
    closeLater(Admin.connect(broker.url())).deleteTopic("s").join();
    assertThat(reader.read()).startsWith("-NOGROUP No such key 's'");
  }

  @Test
  void aClientThatDisconnectsWhileBlockedTakesNothing() {
    client.call("XGROUP CREATE s g $ MKSTREAM");
    blocked("XREADGROUP GROUP g gone BLOCK 0 STREAMS s >").close();
    // Two round trips: the broker has then seen the close, which came before both.
    client.call("PING");
    client.call("PING");

    client.call("XADD s 1-1 f v");
    assertThat(client.call("XPENDING s g")).isEqualTo("[:0 nil nil nil[]]");
  }

  @Test
  void aClientThatDoesNotReadIsHeldBackAndLosesNothing() {
    int rounds = 200;
    client.callWith("XADD", "big", "1-1", "f", "x".repeat(1 << 20));
    RespSocket deaf = closeLater(broker.resp());
    String round =
        RespSocket.encode("XRANGE", "big", "-", "+")
            + RespSocket.encode("XADD", "s", "*", "f", "v");
    deaf.sendRaw(round.repeat(rounds));

    eventually(() -> assertThat(client.call("XLEN s")).isNotEqualTo(":0"));
    assertThat(settled(() -> Long.parseLong(client.call("XLEN s").substring(1)))).isLessThan(50);
    for (int i = 0; i < rounds; i++) {
      assertThat(deaf.read()).hasSizeGreaterThan(1 << 20);
      assertThat(deaf.read()).matches("'\\d+-\\d+'");
    }
  }

  @Test
  void aLongPipelineThatIsWrittenBeforeAnythingIsReadDoesNotJam() {
    int commands = 500_000;
    client.sendRaw(RespSocket.encode("XADD", "s", "*", "f", "v").repeat(commands));
    for (int i = 0; i < commands; i++) {
      client.read();
    }
    assertThat(client.call("XLEN s")).isEqualTo(":" + commands);
  }

  @Test
  void aClientThatWritesWithoutEndAndNeverReadsIsDisconnected() {
    client.callWith("XADD", "big", "1-1", "f", "x".repeat(1 << 20));
    RespSocket deaf = closeLater(broker.resp());
    String commands = RespSocket.encode("XRANGE", "big", "-", "+").repeat(3_000_000);

    assertThatThrownBy(() -> deaf.sendRaw(commands)).isInstanceOf(UncheckedIOException.class);
    assertThat(client.call("XLEN big")).isEqualTo(":1");
  }

  @Test
  void aClientThatEndsItsInputStillGetsItsReplies() throws IOException {
    client.send("XADD s 1-1 f v");
    client.endInput();

    assertThat(client.read()).isEqualTo("'1-1'");
    assertThatThrownBy(client::read).hasMessageContaining("closed the connection");
  }

  @Test
  void commandsThatWaitBehindLargeRepliesStillRunAfterTheInputHasEnded() throws IOException {
    RespSocket piped =
        closeLater(closeLater(new TestBroker(directory.resolve("small"), 8 << 20)).resp());
    piped.callWith("XADD", "big", "1-1", "f", "x".repeat(600_000));
    piped.sendRaw("XRANGE big - +\r\n".repeat(20) + "XADD done 1-1 f v\r\n");
    piped.endInput();

    for (int i = 0; i < 20; i++) {
      assertThat(piped.read()).hasSizeGreaterThan(600_000);
    }
    assertThat(piped.read()).isEqualTo("'1-1'");
  }

  @Test
  void aWorkerCanGetItsPendingEntriesBackFromAFullBroker() {
    TestBroker small = closeLater(new TestBroker(directory.resolve("small"), 20_000));
    RespSocket worker = closeLater(small.resp());
    worker.call("XGROUP CREATE s g 0 MKSTREAM");
    for (int i = 0; i < 400; i++) {
      worker.call("XADD s 1-* f v");
    }
    worker.call("XREADGROUP GROUP g c COUNT 399 STREAMS s >");

    assertThat(worker.call("XREADGROUP GROUP g c STREAMS s >")).startsWith("-OOM");
    assertThat(worker.call("XREADGROUP GROUP g c COUNT 1 STREAMS s 0")).contains("'1-0'");
  }

  @Test
  void aRangeTooLargeForOneReplyIsRefusedRatherThanCutShort() {
    String value = "x".repeat(3 << 20);
    for (int i = 0; i < 45; i++) {
      client.callWith("XADD", "s", "*", "f", value);
    }
    assertThat(client.call("XRANGE s - +")).startsWith("-ERR the reply would be over");
    assertThat(client.call("XRANGE s - + COUNT 1")).hasSizeGreaterThan(value.length());
  }

  @Test
  void aFullBrokerAnswersAsRedisDoes() {
    TestBroker small = closeLater(new TestBroker(directory.resolve("small"), 1000));
    assertThat(closeLater(small.resp()).callWith("XADD", "s", "*", "f", "x".repeat(2000)))
        .startsWith("-OOM command not allowed");
  }
}
