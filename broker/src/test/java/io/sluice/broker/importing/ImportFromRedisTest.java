package io.sluice.broker.importing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.importing.ImportReport.Status;
import io.sluice.broker.testing.Authority;
import io.sluice.broker.testing.Eventually;
import io.sluice.broker.testing.RedisServer;
import io.sluice.broker.testing.Seeds;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Imports from a real Redis. */
@Tag("external")
class ImportFromRedisTest extends ImportFixture {
  @Override
  int startSource() throws Exception {
    return startRedis("source");
  }

  private int startRedis(String name, String... flags) throws Exception {
    return closeLater(new RedisServer(Files.createDirectories(directory.resolve(name)), flags))
        .port();
  }

  private String[] keys() {
    return RandomTraffic.KEYS.stream()
        .filter(key -> source.call("EXISTS", key).equals(1L))
        .toArray(String[]::new);
  }

  @Test
  void randomHistoriesAreCopiedAndCaughtUpWith() {
    Seeds.forEach(
        6,
        random -> {
          source.line("FLUSHALL");
          sluice.line("FLUSHALL");
          RandomTraffic traffic = new RandomTraffic(source, random);
          for (int round = 0; round < 5; round++) {
            traffic.run(random.nextInt(random.nextBoolean() ? 20 : 600));
            if (random.nextBoolean()) {
              interruptAfter(random.nextInt(20));
            }
            if (random.nextInt(8) == 0) {
              restartBroker();
            }
            quick = random.nextBoolean();
            importEqual(keys());
          }
        });
  }

  private void interruptAfter(int steps) {
    AtomicInteger left = new AtomicInteger(steps);
    progress =
        text -> {
          if (left.decrementAndGet() < 0) {
            throw new CancellationException();
          }
        };
    try {
      runImport();
    } catch (CancellationException interrupted) {
      // Its last change may still be on its way.
      Eventually.pause(20);
    }
    progress = text -> {};
  }

  @Test
  void itCatchesUpUnderTraffic() {
    RandomTraffic traffic = new RandomTraffic(source, new Random(1));
    traffic.run(500);
    AtomicBoolean stop = new AtomicBoolean();
    CompletableFuture<Void> busy =
        CompletableFuture.runAsync(
            () -> {
              while (!stop.get()) {
                traffic.run(20);
                Eventually.pause(1);
              }
            });
    try {
      List<Status> verdicts = new ArrayList<>();
      for (int run = 0; run < 10; run++) {
        quick = run % 2 == 1;
        ImportReport report = runImport();
        assertThat(report.streams()).noneMatch(stream -> stream.status() == Status.FAILED);
        verdicts.add(report.worst());
      }
      assertThat(verdicts).contains(Status.MOVED_ON);
    } finally {
      stop.set(true);
      busy.join();
    }
    importEqual(keys());
  }

  @Test
  void aUserWhoMayOnlyReadIsEnoughAndTheSourceKeepsEveryByte() {
    source.line("SELECT 2");
    fill("s");
    source.line("SET text 1");
    source.line("HSET hash a 1");
    source.line("XADD secret * n 1");
    source.line("ACL SETUSER importer on >hunter2 ~s ~text ~hash +@read +time +select");
    Object before = source.line("DUMP s");
    source.line("CONFIG RESETSTAT");

    ImportReport report = runImport("redis://importer:hunter2@127.0.0.1:" + sourcePort + "/2");

    assertThat(
            source
                .jedis()
                .info("commandstats")
                .lines()
                .skip(1)
                .map(line -> line.split("[_|:]", -1)[1]))
        .isSubsetOf(
            "config info auth hello select scan type exists time xinfo xrange xpending pexpiretime pttl"
                .split(" ", -1));
    assertThat(source.line("DUMP s")).isEqualTo(before);
    assertThat(report.skippedKeys())
        .isEqualTo(Map.of("string", 1L, "hash", 1L, "not permitted", 1L));
    assertEqual(report, "s");
    assertThat(report.isEqual()).isFalse();
  }

  @Test
  void keysThatMayNotBeReadWithholdTheSeal() {
    List.of("jobs", "secret").forEach(this::fill);
    source.line("ACL SETUSER importer on >hunter2 ~jobs +@read +time");
    String url = "redis://importer:hunter2@127.0.0.1:" + sourcePort;
    seal = true;
    assertThat(runImport(url).unreadKeys()).isEqualTo(1);
    source.line("XADD jobs 6-0 n 6");
    pattern = "j*";
    assertThat(runImport(url).isEqual()).isTrue();
    RedisView.assertAgree(source, sluice, "jobs");
  }

  @Test
  void aReplicaGivesTheBulkAndOnlyItsPrimaryTheVerdict() throws Exception {
    fill("s");
    seal = true;
    // It becomes a replica during the first run, of a primary that it never reaches.
    String unreachable = freePort();
    upon("Verifying groups", () -> source.line("REPLICAOF 127.0.0.1 " + unreachable));
    assertOutcome("s", Status.UNCONFIRMED, "replica");
    ImportReport fromReplica = runImport();
    assertThat(fromReplica.worst()).isEqualTo(Status.UNCONFIRMED);

    sourcePort = startRedis("primary");
    source = closeLater(new RedisView(sourcePort));
    fill("s");
    source.line("XADD s 6-0 n 6");
    origin = fromReplica.origin();
    ImportReport fromPrimary = runImport();
    assertEqual(fromPrimary, "s");
    assertThat(fromPrimary.streams().get(0).counts().copied()).isEqualTo(1);
  }

  @Test
  void aDeliveryKeepsItsTime() {
    fill("s");
    source.line("XCLAIM s g bob 0 1-0 TIME 1700000000123");
    importEqual("s");
    List<?> groups = (List<?>) RedisView.fields(sluice.line("XINFO STREAM s FULL")).get("groups");
    List<?> pending = (List<?>) RedisView.fields(groups.get(0)).get("pending");
    assertThat((long) ((List<?>) pending.get(0)).get(2)).isBetween(1699999999900L, 1700000000123L);
  }

  @Test
  void longListsOfGroupsAndConsumersArePaged() {
    fill("s");
    source.call(
        "EVAL",
        "for i = 1, 6000 do redis.call('XGROUP', 'CREATECONSUMER', KEYS[1], 'g', i) end",
        1,
        "s");
    source.call(
        "EVAL",
        "for i = 1, 1100 do redis.call('XGROUP', 'CREATE', KEYS[1], string.rep('g', 1000) .. i, 0) end",
        1,
        "s");
    importEqual("s");
  }

  @Test
  void whatIsOverALimitFailsItsStreamAlone() {
    List.of("big", "fine", "named", "wide").forEach(this::fill);
    fill("k".repeat(1025));
    source.call("XADD", "big", "6-0", "n", "v".repeat(4 << 20));
    source.call("XGROUP", "CREATECONSUMER", "named", "g", "c".repeat(1025));
    List<Object> wide = new ArrayList<>(List.of("XADD", "wide", "7-0"));
    wide.addAll(Collections.nCopies(2 * 10_003, ""));
    source.call(wide.toArray());

    assertOutcome("big", Status.FAILED, "Entry 6-0 is over");
    assertOutcome("wide", Status.FAILED, "Entry 7-0 is over");
    assertOutcome("named", Status.FAILED, "consumer's name is over");
    assertOutcome("k".repeat(1025), Status.FAILED, "1024");
    RedisView.assertAgree(source, sluice, "fine");

    source.line("XDEL big 6-0");
    pattern = "bi?";
    importEqual("big");
  }

  @Test
  void aMissingOrWrongLoginIsExplained() {
    source.line("CONFIG SET requirepass hunter2");
    assertThatThrownBy(this::runImport)
        .isInstanceOf(ImportFailure.class)
        .hasMessageContaining("wants a login");
    assertThatThrownBy(() -> runImport("redis://:hunter3@127.0.0.1:" + sourcePort))
        .hasMessageContaining("refused the login")
        .hasMessageNotContaining("hunter");
    assertEqual(runImport("redis://:hunter2@127.0.0.1:" + sourcePort));
  }

  @Test
  void tlsChecksBothSides() throws Exception {
    Authority authority = new Authority(directory.resolve("certificates"));
    Authority.Issued own = authority.issue("redis");
    Authority.Issued client = authority.issue("importer");
    String port = freePort();
    int plainPort =
        startRedis(
            "tls",
            "--tls-port",
            port,
            "--tls-ca-cert-file",
            authority.file.toString(),
            "--tls-cert-file",
            own.certificate().toString(),
            "--tls-key-file",
            own.key().toString());
    source = closeLater(new RedisView(plainPort));
    fill("s");
    RedisAddress address = RedisAddress.parse("rediss://127.0.0.1:" + port);
    SSLContext right = RedisTls.context(authority.file, client.certificate(), client.key());

    for (RedisSource wrong :
        List.of(
            new RedisSource(address, RedisTls.context(null, client.certificate(), client.key())),
            new RedisSource(address, RedisTls.context(authority.file, null, null)),
            new RedisSource(RedisAddress.parse("rediss://localhost:" + port), right))) {
      assertThatThrownBy(() -> runImport(wrong))
          .isInstanceOf(ImportFailure.class)
          .hasMessageNotContaining("Exception");
    }
    assertEqual(runImport(new RedisSource(address, right)), "s");
  }

  @Test
  void aClusterNodeIsRefused() throws Exception {
    // The usual port for the cluster's bus, 10,000 higher, may not exist.
    int port = startRedis("node", "--cluster-enabled", "yes", "--cluster-port", freePort());
    assertThatThrownBy(() -> runImport("redis://127.0.0.1:" + port))
        .hasMessageContaining("Redis Cluster");
  }

  private static String freePort() throws IOException {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return String.valueOf(probe.getLocalPort());
    }
  }
}
