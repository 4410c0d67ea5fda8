package io.sluice.broker.resp;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.testing.RespSocket;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The commands whose replies describe this server, and so cannot be compared with Redis's. */
class ServerStateTest extends RespFixture {
  private static long number(String reply) {
    return Long.parseLong(reply.substring(1));
  }

  @Test
  void clientListShowsWhatEachIsDoing() {
    RespSocket other = closeLater(broker.resp());
    other.call("CLIENT SETNAME worker");
    other.call("CLIENT SETINFO LIB-VER 1.2");
    other.call("SELECT 3");
    other.send("XREAD BLOCK 0 STREAMS s $");

    eventually(
        () ->
            assertThat(run("CLIENT LIST"))
                .containsPattern("name=worker .*flags=b db=3 .*cmd=xread .*lib-ver=1.2\n"));
    assertThat(run("WATCH a b", "MULTI", "CLIENT INFO", "EXEC"))
        .contains("addr=127.0.0.1:", "flags=N");
    assertThat(run("INFO clients")).contains("connected_clients:2\r", "blocked_clients:1\r");
  }

  @Test
  void aKilledReaderTakesNothing() {
    run("XGROUP CREATE s g $ MKSTREAM");
    RespSocket reader = blocked("XREADGROUP GROUP g c BLOCK 0 STREAMS s >");

    assertThat(run("MULTI", "XADD s 1-1 f v", "CLIENT KILL TYPE normal", "EXEC"))
        .isEqualTo("['1-1' :1]");
    assertThatThrownBy(reader::read).isInstanceOf(UncheckedIOException.class);
    assertThat(run("XPENDING s g")).startsWith("[:0 ");
    assertThat(run("INFO clients")).contains("connected_clients:1\r", "blocked_clients:0\r");
  }

  @Test
  void aClientThatKillsItselfGetsItsReplyAndRunsNoMore() {
    long id = number(run("CLIENT ID"));
    client.sendRaw("CLIENT KILL ID " + id + " SKIPME no\r\nXADD s * f v\r\n");

    assertThat(client.read()).isEqualTo(":1");
    assertThatThrownBy(client::read).isInstanceOf(UncheckedIOException.class);
    assertThat(closeLater(broker.resp()).call("EXISTS s")).isEqualTo(":0");
  }

  @Test
  void aClientThatLeavesWatchesNothing() {
    try (RespSocket other = broker.resp()) {
      other.call("WATCH a b");
      assertThat(run("INFO clients")).contains("total_watched_keys:2\r");
    }
    eventually(() -> assertThat(run("INFO clients")).contains("total_watched_keys:0\r"));
  }

  @Test
  void infoCountsKeysAndGivesBackAllTheirMemory() {
    run("XADD a IDMP p 1 * f v", "XGROUP CREATE a g 0", "XREADGROUP GROUP g c STREAMS a >");
    run("EXPIRE a 1000", "COPY a b", "COPY a b DB 2", "RENAME b longer", "PERSIST longer");

    assertThat(run("INFO"))
        .contains("redis_version:8.8.0\r", "\ndb0:keys=2,expires=1,", "\ndb2:keys=1,");
    assertThat(run("INFO memory")).doesNotContain("# Server", "used_memory:0\r");
    assertThat(run("DEL a", "FLUSHALL", "INFO memory")).contains("used_memory:0\r");
  }

  @Test
  void theAverageTtlIsOverAllKeysThatExpire() {
    run("XADD a * f v", "XADD b * f v", "XADD c * f v", "MULTI", "EXPIRE a 100", "EXPIRE c 7");
    assertThat(run("EXPIRE b 900", "PERSIST c", "INFO keyspace", "EXEC"))
        .contains("expires=2,avg_ttl=500000\r");
  }

  @Test
  void memoryUsageFollowsTheEntries() {
    long small = number(run("XADD s * f v", "MEMORY USAGE s"));
    long large = number(run("XADD s * f " + "x".repeat(100_000), "MEMORY USAGE s SAMPLES 0"));
    assertThat(large - small).isBetween(100_000L, 101_000L);
  }

  @Test
  void timeIsTheClock() {
    long before = System.currentTimeMillis() / 1000;
    String[] parts = run("TIME").split("'", -1);
    assertThat(Long.parseLong(parts[1])).isBetween(before, System.currentTimeMillis() / 1000);
    assertThat(Long.parseLong(parts[3])).isBetween(0L, 999_999L);
  }

  @Test
  void whatIsNotSupportedIsRefused() {
    for (String command :
        List.of(
            "CONFIG SET maxmemory 1gb",
            "CONFIG SET appendfsync no",
            "CONFIG SET requirepass x",
            "CONFIG SET stream-node-max-entries 5 notify-keyspace-events KEA",
            "CONFIG REWRITE",
            "CLIENT TRACKING on",
            "CLIENT NO-EVICT on",
            "SAVE")) {
      assertThat(client.call(command)).as(command).startsWith("-ERR");
    }
    assertThat(run("CONFIG GET *entries")).isEqualTo("['stream-node-max-entries' '100']");
  }

  @Test
  void aScanSeesOnceEachKeyThatIsThereThroughout() {
    Random random = new Random(1);
    List<String> stable = IntStream.range(0, 200).mapToObj(i -> "stable" + i).toList();
    stable.forEach(key -> run("XADD " + key + " * f v", "XADD passing" + key + " * f v"));
    List<String> seen = new ArrayList<>();
    String cursor = "0";
    do {
      List<String> words =
          Pattern.compile("\\w+")
              .matcher(run("SCAN " + cursor + " MATCH stable* COUNT 7"))
              .results()
              .map(match -> match.group())
              .toList();
      cursor = words.get(0);
      seen.addAll(words.subList(1, words.size()));
      String key = stable.get(random.nextInt(stable.size()));
      run("DEL passing" + key, "XADD new * f v", "RENAME new " + key, "EXPIRE " + key + " 999");
      run("XADD added" + cursor + " * f v", "COPY " + key + " stable" + random.nextInt(200) + "x");
    } while (!cursor.equals("0"));
    seen.removeIf(key -> key.endsWith("x"));
    assertThat(seen).containsExactlyInAnyOrderElementsOf(stable);
  }
}
