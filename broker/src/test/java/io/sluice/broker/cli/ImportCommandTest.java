package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.RedisServer;
import io.sluice.broker.testing.RespSocket;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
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

  /** Checks the exit code and the verdict, which notes may precede, and returns the output. */
  private String endsWith(String arguments, int exitCode, String words) {
    Run run = sluice(arguments);
    assertThat(run.exitCode()).as(run.errors()).isEqualTo(exitCode);
    assertThat(run.errors().lines()).last().asString().contains(words);
    return run.output();
  }

  @Test
  @Tag("external")
  void keysThatCannotBeReadAndReplicasAreNotVerified() throws Exception {
    RedisServer redis = closeLater(new RedisServer(directory));
    redis.call("XADD", "jobs", "1-0", "n", 1);
    redis.call("XADD", "secret", "1-0", "n", 1);
    redis.call("ACL", "SETUSER", "ann", "on", ">pw", "~jobs", "+@read", "+time");
    String address = "127.0.0.1:" + redis.port();
    String narrow = "import redis://ann:pw@" + address;
    endsWith(narrow, 9, "1 of the keys that match could not be read");
    endsWith(narrow + " --match secret", 9, "Narrow --match");
    endsWith(narrow + " --match jobs", 0, "Verified");

    redis.call("REPLICAOF", "127.0.0.1", broker.ports().http());
    assertThat(endsWith(narrow + " --match jobs", 9, "--origin " + address + "/0"))
        .contains("unconfirmed");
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
            {"stream":"orders","status":"equal","entries":3,"copied":1,"groups":1,"pending":1,"detail":"Of the earlier entries, only the first and last were compared."}
            """);
  }

  @Test
  void theVerdictSaysWhatWasLeftOutAndWhetherItSealed() {
    assertThat(sluice(command).errors()).contains("with --final");
    assertThat(sluice(command + " --quick --final").errors())
        .contains("--quick left out", "are sealed", "not searched for streams: 0.")
        .doesNotContain("Verified");
    source.call("XTRIM orders MAXLEN 0");
    assertThat(endsWith(command, 1, "Could not import")).contains("failed", "sealed");
  }

  @Test
  void aClosedPortIsExplainedInWords() throws IOException {
    int port;
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = probe.getLocalPort();
    }
    sluice("import redis://127.0.0.1:" + port).assertFails(1, port + "/0: Connection refused.");
  }

  @Test
  void theExitCodeTellsWhetherToSwitch() {
    sluice(command + " --match none").assertFails(3, "No stream matches");
    sluice(command).rows();
    source.call("RENAME orders \u001b[2J");
    assertThat(endsWith(command, 9, "no longer has 1 of 2")).contains("\\x1b[2J", "gone");
    source.call("XADD orders 1-0 value a");
    sluice("publish orders", "mine\n").rows();
    assertThat(endsWith(command, 1, "Could not import 1 of 2")).contains("used or changed since");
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
