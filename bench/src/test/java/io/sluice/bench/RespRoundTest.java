package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.bench.RedisServer.Persistence;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import redis.clients.jedis.Jedis;

/** Holds the replies that the workloads expect to those of a real Redis. */
@Tag("external")
final class RespRoundTest {
  private Workspace workspace;
  private int port;
  private Jedis redis;

  @BeforeEach
  void startRedis(@TempDir Path root) throws Exception {
    workspace = Workspace.create(root);
    port = Loopback.freePort();
    RedisServer.start(workspace, workspace.newDirectory("redis"), port, Persistence.NONE.flags())
        .awaitListening(port);
    redis = new Jedis(Loopback.HOST, port);
  }

  @AfterEach
  void stopRedis() {
    redis.close();
    workspace.close();
  }

  static Stream<String> rows() {
    return Benchmarks.named("resp").rows().stream().map(Row::name);
  }

  /** For the read rows, the larger size ends one stream exactly at the end of a pass. */
  @ParameterizedTest
  @MethodSource("rows")
  void completesAndLeavesNothingBehind(String row) throws Exception {
    for (int messages : new int[] {1, 200_003}) {
      Round round = prepare(row, messages);
      round.run();
      round.finish();
      assertThat(redis.dbSize()).isZero();
    }
  }

  @Test
  void failsWhenConfirmedEntriesAreMissing() throws Exception {
    Round round = prepare("xadd-16", 1000);
    round.run();
    redis.xtrim("t", 999, false);
    assertThatThrownBy(round::finish).hasMessageContaining("XLEN: Expected ':1000'");
  }

  @Test
  void failsWhenTheServerRefusesWrites() throws Exception {
    Round round = prepare("cycle", 1000);
    redis.configSet("maxmemory", "1");
    assertThatThrownBy(round::run).hasMessageContaining("OOM");
  }

  @Test
  void failsWhenAReadComesBackShort() throws Exception {
    Round round = prepare("xrange", 200_000);
    redis.xtrim("t-0", 999, false);
    assertThatThrownBy(round::run).hasMessageContaining("XRANGE: Expected '*1000'");
  }

  @Test
  void failsWhenDeliveredEntriesAreNotPending() throws Exception {
    Round round = prepare("xreadgroup", 4000);
    round.run();
    redis.xgroupDelConsumer("t-0", "g0", "c");
    assertThatThrownBy(round::finish).hasMessageContaining("XPENDING: Expected ':1000'");
  }

  private Round prepare(String row, int messages) throws Exception {
    return Benchmarks.named("resp").row(row).contenders().get(1).prepare(port, "t", messages, 100);
  }
}
