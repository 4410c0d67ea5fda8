package io.sluice.broker.resp;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.SegmentDamage;
import io.sluice.broker.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Commands on entries that are on disk alone. */
class ColdCommandsTest extends BrokerFixture {
  private static final int ENTRIES = 2000;

  private TestBroker cold;

  @BeforeEach
  void fillBothBrokers() {
    cold = closeLater(TestBroker.cold(directory.resolve("cold"), 2048));
    fill(broker);
    fillCold();
  }

  private void fillCold() {
    fill(cold);
    eventually(
        () -> assertThat(cold.metric("segment_written_bytes_total")).isGreaterThan(ENTRIES * 40));
  }

  private static void fill(TestBroker target) {
    try (RespSocket socket = target.resp()) {
      socket.call("CONFIG SET stream-node-max-entries 10");
      IntStream.rangeClosed(1, ENTRIES)
          .forEach(i -> socket.send("XADD s " + i + "-0 f " + i + "v".repeat(40)));
      IntStream.rangeClosed(1, ENTRIES).forEach(i -> socket.read());
      socket.call("XGROUP CREATE s g 0");
      socket.call("XREADGROUP GROUP g a COUNT 777 STREAMS s >");
    }
  }

  @Test
  void eachWaitsOffTheLoopAndAnswersAsFromMemory() {
    RespSocket fromMemory = closeLater(broker.resp());
    RespSocket fromDisk = closeLater(cold.resp());
    for (String command :
        List.of(
            "XRANGE s - +",
            "XRANGE s 503 1203 COUNT 321",
            "XREVRANGE s 1503 - COUNT 321",
            "XREAD COUNT 200 STREAMS s 333",
            "XREAD BLOCK 0 COUNT 200 STREAMS s 1333",
            "XREADGROUP GROUP g a COUNT 99 STREAMS s 55",
            "XREADGROUP GROUP g b COUNT 99 STREAMS s >",
            "XCLAIM s g b 0 3 333 555",
            "XCLAIM s g b 0 1555 FORCE JUSTID",
            "XAUTOCLAIM s g c 0 222 COUNT 150",
            "XNACK s g FAIL IDS 1 1666 FORCE",
            "XDEL s 15 415 1715",
            "XDELEX s DELREF IDS 2 17 617",
            "XACKDEL s g IDS 2 19 519",
            "XIDMPRECORD s producer token 1234-0",
            "XTRIM s MAXLEN 1888",
            "XTRIM s MINID 207 DELREF",
            "XADD s MAXLEN = 1701 3000-0 f v",
            "XRANGE s - +")) {
      double readsBefore = cold.metric("block_reads_total");

      assertThat(fromDisk.call(command))
          .as(command)
          .doesNotStartWith("-")
          .isEqualTo(fromMemory.call(command));

      assertThat(cold.metric("block_reads_total")).as(command).isGreaterThan(readsBefore);
      assertThat(cold.metric("block_reads_in_place_total")).as(command).isZero();
    }
  }

  @Test
  void aPipelineKeepsItsOrderAroundACommandThatWaits() {
    RespSocket socket = closeLater(cold.resp());

    socket.sendRaw("XLEN s\r\nXDEL s 100\r\nXLEN s\r\nXRANGE s 100 100\r\nPING\r\n");

    assertThat(IntStream.range(0, 5).mapToObj(i -> socket.read()))
        .containsExactly(":2000", ":1", ":1999", "[]", "+PONG");
  }

  @Test
  void aTransactionReadsInPlace() {
    RespSocket socket = closeLater(cold.resp());
    socket.call("MULTI");
    socket.call("XDEL s 100");
    socket.call("XREVRANGE s 100 - COUNT 1");

    assertThat(socket.call("EXEC")).isEqualTo("[:1 [['99-0' ['f' '99" + "v".repeat(40) + "']]]]");
    assertThat(cold.metric("block_reads_in_place_total")).isPositive();
  }

  @Test
  void aDamagedBlockIsNamedAndCanBeTrimmedAway() throws IOException {
    Path segment = SegmentDamage.toBlockWith(directory.resolve("cold"), "1000" + "v".repeat(40));
    RespSocket socket = closeLater(cold.resp());
    String groupsBefore = socket.call("XINFO GROUPS s");

    for (String command :
        List.of(
            "XRANGE s - +",
            "XREVRANGE s + -",
            "XDEL s 5 1000",
            "XREADGROUP GROUP g a STREAMS s >",
            "XTRIM s MINID 1001")) {
      assertThat(socket.call(command))
          .as(command)
          .startsWith("-")
          .contains(segment + " is damaged at offset ");
    }

    assertThat(socket.call("XLEN s")).isEqualTo(":2000");
    assertThat(socket.call("XINFO GROUPS s")).isEqualTo(groupsBefore);
    assertThat(socket.call("XRANGE s 5 5")).contains("'5-0'");
    assertThat(cold.metric("block_read_failures_total")).isPositive();
    assertThat(socket.call("XTRIM s MINID 1201")).isEqualTo(":1200");
  }

  @Test
  void damageBeyondWhatMayBeLoadedAtOnceEndsAReadAndRefusesADeletion() throws IOException {
    cold.stop();
    cold = closeLater(TestBroker.cold(directory.resolve("small"), 2048, 16 << 10));
    fillCold();
    RespSocket socket = closeLater(cold.resp());
    socket.call("XREADGROUP GROUP g b STREAMS s >");
    socket.call("XGROUP CREATE s late 0");
    SegmentDamage.toBlockWith(directory.resolve("small"), "1900" + "v".repeat(40));
    String everyTenth =
        IntStream.range(1, 200).mapToObj(i -> " " + 10 * i).collect(Collectors.joining());

    assertThat(socket.call("XDEL s" + everyTenth)).contains("is damaged");
    assertThat(socket.call("XCLAIM s g c 0" + everyTenth)).contains("is damaged");
    assertThat(socket.call("XREADGROUP GROUP late a STREAMS s >"))
        .contains("'1850-0'")
        .doesNotContain("'1950-0'");
    assertThat(socket.call("XREADGROUP GROUP late a STREAMS s >")).contains("is damaged");
    assertThat(socket.call("XAUTOCLAIM s g c 0 0 COUNT 2000 JUSTID"))
        .startsWith("['18")
        .doesNotContain("'1950-0'");
    socket.call("MULTI");
    socket.call("XREADGROUP GROUP g d CLAIM 0 STREAMS s >");
    socket.call("DEL s");
    assertThat(socket.call("EXEC")).contains("-ERR not run");
    socket.call("XGROUP SETID s late 1900");
    assertThat(cold.get("/metrics").body())
        .containsPattern("sluice_group_lag_messages\\{group=\"late\".*} NaN");
    assertThat(socket.call("XLEN s")).isEqualTo(":2000");
  }
}
