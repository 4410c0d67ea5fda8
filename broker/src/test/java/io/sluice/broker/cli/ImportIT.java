package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.importing.RedisView;
import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.Eventually;
import io.sluice.broker.testing.RedisServer;
import io.sluice.broker.testing.TestBroker;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The real command, on a heap far smaller than what it copies. */
@Tag("external")
class ImportIT extends BrokerFixture {
  private static final int ENTRIES = 1_000_000;
  private static final int PENDING = 100_000;

  private RedisServer redis;
  private RedisView source;
  private RedisView sluice;

  @Override
  protected TestBroker newBroker(Path dataDir) {
    return new TestBroker(dataDir, 64 << 20);
  }

  @BeforeEach
  void connect() throws Exception {
    redis = closeLater(new RedisServer(directory));
    source = closeLater(new RedisView(redis.port()));
    sluice = closeLater(new RedisView(broker.ports().resp()));
  }

  private Program startImport() {
    List<String> java = new ArrayList<>(Program.SLUICE_JAR);
    java.add(1, "-Xmx48m");
    String arguments =
        "import redis://127.0.0.1:%d --json --server %s".formatted(redis.port(), broker.url());
    return closeLater(new Program(directory, Program.command(java, arguments)));
  }

  @Test
  void aMillionEntriesSurviveAKillAndTheirWorkersCarryOn() {
    source.call(
        "EVAL",
        """
        for i = 1, ARGV[1] do
          redis.call('XADD', KEYS[1], '*', 'key', 'k' .. i % 1000, 'value', string.rep('v', 50) .. i)
        end
        redis.call('XGROUP', 'CREATE', KEYS[1], 'audit', '$')
        redis.call('XGROUP', 'CREATE', KEYS[1], 'billing', 0)
        for i = 1, ARGV[2] / 100 do
          local read = redis.call('XREADGROUP', 'GROUP', 'billing', 'worker' .. i % 4, 'COUNT', 200, 'STREAMS', KEYS[1], '>')
          for n = 1, 200, 2 do redis.call('XACK', KEYS[1], 'billing', read[1][2][n][1]) end
        end
        """,
        1,
        "orders",
        ENTRIES,
        PENDING);

    Program killed = startImport();
    while ((long) sluice.line("XLEN orders") < ENTRIES / 4) {
      assertThat(killed.process.isAlive()).as(killed.errors()).isTrue();
      Eventually.pause(5);
    }
    killed.close();
    long before = (long) sluice.line("XLEN orders");
    assertThat(before).isLessThan(ENTRIES);

    JsonObject resumed = new JsonObject(startImport().succeeded());
    assertThat(resumed.getString("status")).isEqualTo("equal");
    assertThat(resumed.getLong("pending")).isEqualTo(PENDING);
    assertThat(resumed.getLong("copied")).isBetween(1L, ENTRIES - before);
    RedisView.assertAgree(source, sluice, "orders");
    assertThat(sluice.line("XINFO GROUPS orders")).isEqualTo(source.line("XINFO GROUPS orders"));

    // The same workers, on each side: what they had pending, then what is new, then what others
    // hold.
    for (String command :
        List.of(
            "XREADGROUP GROUP billing worker1 COUNT 500 STREAMS orders 0",
            "XREADGROUP GROUP billing worker1 COUNT 500 STREAMS orders >",
            "XAUTOCLAIM orders billing worker2 0 0 COUNT 500",
            "XPENDING orders billing")) {
      assertThat(sluice.line(command)).isEqualTo(source.line(command));
    }
    Object oldest = source.list("XPENDING", "orders", "billing").get(1);
    assertThat(sluice.call("XACK", "orders", "billing", oldest)).isEqualTo(1L);
    Object published = sluice.line("XADD orders * value new");
    assertThat(sluice.line("XREADGROUP GROUP audit a STREAMS orders >"))
        .isEqualTo(
            List.of(List.of("orders", List.of(List.of(published, List.of("value", "new"))))));
  }

  @Test
  void largeEntriesAfterSmallOnesNeedNoLargerHeap() {
    source.call(
        "EVAL",
        """
        for i = 1, 100 do redis.call('XADD', KEYS[1], '*', 'value', i) end
        for i = 1, 25 do redis.call('XADD', KEYS[1], '*', 'value', string.rep('v', 3000000)) end
        redis.call('XADD', KEYS[2], '1-1', 'value', string.rep('v', 64000000))
        """,
        2,
        "large",
        "too-large");
    Program run = startImport();
    assertThat(run.exitCode()).as(run.errors()).isEqualTo(1);
    assertThat(run.output().lines())
        .satisfiesExactly(
            large -> assertThat(large).contains("\"equal\",\"entries\":125,"),
            tooLarge -> assertThat(tooLarge).contains("Entry 1-1 is over"));
  }
}
