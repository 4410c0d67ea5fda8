package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.RespSocket;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What {@code sluice import} prints. Database 1 of the broker stands in for Redis. */
class ImportCommandTest extends CommandFixture {
  private RespSocket source;
  private String command;

  @BeforeEach
  void fillTheSource() {
    source = closeLater(broker.resp());
    source.call("SELECT 1");
    source.call("XADD orders 1-0 value a");
    source.call("XADD orders 2-0 value b");
    source.call("XGROUP CREATE orders billing 0");
    source.call("XREADGROUP GROUP billing ann COUNT 1 STREAMS orders >");
    command = "import redis://127.0.0.1:" + broker.ports().resp() + "/1";
  }

  @Test
  void itReportsEachStreamAndTheVerdict() {
    Run first = sluice(command);
    assertThat(first.rows())
        .containsExactly(
            "STREAM STATUS ENTRIES COPIED GROUPS PENDING DETAIL", "orders equal 2 2 1 1 -");
    assertThat(first.errors()).contains("the copies equal the source");

    source.call("XADD orders 3-0 value c");
    source.call("XADD other 1-0 value c");
    assertThat(sluice(command + " --json --quick --match ord*").output())
        .isEqualTo(
            """
            {"stream":"orders","status":"equal","entries":3,"copied":1,"groups":1,"pending":1,"detail":""}
            """);
  }

  @Test
  void theExitCodeTellsWhetherToSwitch() {
    sluice(command + " --match none").assertFails(3, "No stream matches");
    sluice(command).rows();
    source.call("RENAME orders \u001b[2J");
    assertThat(sluice(command).assertFails(9, "no longer has 1 of 2").output())
        .contains("\\x1b[2J", "gone");
    source.call("XADD orders 1-0 value a");
    sluice("publish orders", "mine\n").rows();
    assertThat(sluice(command).assertFails(1, "Could not import 1 of 2").output())
        .contains("used or changed since");
  }

  @Test
  void aWrongSourceIsOneLine() {
    sluice("import localhost").assertFails(2, "redis://");
    sluice("import redis://:a@127.0.0.1 --source-password-file x").assertFails(2, "not both");
    sluice(command + " --source-ca-cert x").assertFails(2, "rediss://");
    sluice("import redis://127.0.0.1:" + broker.ports().http())
        .assertFails(1, "Cannot read from Redis");
    sluice(command + "99").assertFails(1, "DB index");
  }
}
