package io.sluice.broker.metrics;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.RespSocket;
import io.sluice.client.Admin;
import io.sluice.client.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a scrape says. */
class MetricsTest extends BrokerFixture {
  private RespSocket redis;

  @BeforeEach
  void connect() {
    redis = closeLater(broker.resp());
  }

  private List<String> series(String name) {
    return broker.get("/metrics").body().lines().filter(line -> line.startsWith(name)).toList();
  }

  /** Returns the values of the one group, by the rest of their names. */
  private Map<String, Double> group() {
    return series("sluice_group_").stream()
        .collect(
            Collectors.toMap(
                line -> line.substring("sluice_group_".length(), line.indexOf('{')),
                line -> Double.valueOf(line.substring(line.lastIndexOf(' ')))));
  }

  private Admin admin() {
    return closeLater(Admin.connect(broker.url()));
  }

  @Test
  void aGroupShowsWhereEachOfItsMessagesIs() {
    long ms = System.currentTimeMillis() - 10_000;
    for (int i = 0; i < 20; i++) {
      redis.call("XADD t %d-%d f v".formatted(ms, i));
    }
    redis.call("XGROUP CREATE t g 0");
    admin().setPolicy("t", "g", Policy.EMPTY.withMaxInFlight(12)).join();
    redis.call("XREADGROUP GROUP g a STREAMS t >");
    assertThat(group()).containsEntry("at_limit", 1.0);

    redis.call("XREADGROUP GROUP g a COUNT 1 STREAMS t 0");
    redis.call("XGROUP CREATECONSUMER t g b");
    redis.call("XACK t g %1$d-0 %1$d-1 %1$d-2 %1$d-3".formatted(ms));
    redis.call("XNACK t g FATAL IDS 3 %1$d-4 %1$d-5 %1$d-6".formatted(ms));
    redis.call("XNACK t g FAIL IDS 2 %1$d-7 %1$d-8".formatted(ms));
    redis.call("XTRIM t.g.dlq MAXLEN 2");
    admin().pause("t", "g").join();

    Map<String, Double> figures = group();
    assertThat(figures.remove("lag_seconds")).isBetween(10.0, 100.0);
    assertThat(figures)
        .containsOnly(
            Map.entry("lag_messages", 8.0),
            Map.entry("pending_messages", 5.0),
            Map.entry("in_flight_messages", 3.0),
            Map.entry("held_messages", 2.0),
            Map.entry("consumers", 2.0),
            Map.entry("paused", 1.0),
            Map.entry("at_limit", 0.0),
            Map.entry("dead_letter_messages", 2.0),
            Map.entry("delivered_messages_total", 13.0),
            Map.entry("redelivered_messages_total", 1.0),
            Map.entry("acked_messages_total", 4.0),
            Map.entry("dead_lettered_messages_total", 3.0),
            Map.entry("discarded_messages_total", 0.0));
  }

  @Test
  void seriesGoWithTheirGroupOrTopic() {
    redis.call("XADD t * f v");
    redis.call("XADD t MAXLEN 1 * f v");
    redis.call("XGROUP CREATE t g 0");
    assertThat(series("sluice_group_lag_messages"))
        .containsExactly("sluice_group_lag_messages{group=\"g\",partition=\"0\",topic=\"t\"} 1.0");

    redis.call("XGROUP DESTROY t g");
    assertThat(series("sluice_group")).isEmpty();
    assertThat(series("sluice_topic"))
        .hasSize(3)
        .contains(
            "sluice_topic_messages{partition=\"0\",topic=\"t\"} 1.0",
            "sluice_topic_published_messages_total{partition=\"0\",topic=\"t\"} 2.0");

    redis.call("DEL t");
    assertThat(series("sluice_topic")).isEmpty();
  }

  @Test
  void deadLettersAreReportedOnceForAllPartitions() {
    Admin admin = admin();
    admin.createTopic("t", 3).join();
    admin.createGroup("t", "g").join();
    assertThat(series("sluice_group_lag_messages")).hasSize(3);
    assertThat(series("sluice_group_dead_letter_messages"))
        .containsExactly("sluice_group_dead_letter_messages{group=\"g\",topic=\"t\"} 0.0");
  }

  @Test
  void aGroupOutsideDatabaseZeroIsLabelledWithItsDatabase() {
    redis.call("XGROUP CREATE t g 0 MKSTREAM");
    redis.call("SELECT 7");
    redis.call("XADD t * f v");
    redis.call("XGROUP CREATE t g 0");
    assertThat(series("sluice_group_lag_messages"))
        .containsExactlyInAnyOrder(
            "sluice_group_lag_messages{group=\"g\",partition=\"0\",topic=\"t\"} 0.0",
            "sluice_group_lag_messages{db=\"7\",group=\"g\",partition=\"0\",topic=\"t\"} 1.0");
  }

  @Test
  void anyNameIsOneLabelAndDifferentNamesAreDifferentSeries() {
    for (String group :
        List.of(
            "\u00fe", "\u00ff", "\\xff", "a\"} 1\nforged 2", "caf\u00c3\u00a9", "\r\u001b[2J")) {
      redis.callWith("XGROUP", "CREATE", "t", group, "0", "MKSTREAM");
    }
    assertThat(series("sluice_group_lag_messages"))
        .map(line -> line.substring(line.indexOf('"') + 1, line.indexOf("\",partition")))
        .containsExactlyInAnyOrder(
            "\\\\xfe", "\\\\xff", "\\\\x5cxff", "a\\\"} 1\\nforged 2", "café", "\\\\x0d\\\\x1b[2J");
    assertThat(series("forged")).isEmpty();
  }

  @Test
  void memoryAndDiskShowBesideTheirLimits() {
    assertThat(broker.metric("data_memory_bytes")).isZero();
    assertThat(broker.metric("data_memory_limit_bytes")).isEqualTo(1 << 30);
    redis.call("XADD t * f v");
    assertThat(broker.metric("data_memory_bytes")).isPositive();
    assertThat(broker.metric("disk_free_bytes")).isBetween(1.0, broker.metric("disk_size_bytes"));
  }

  @Test
  void eachCommitAndEachSyncIsTimedOnce() {
    long startNanos = System.nanoTime();
    for (int i = 0; i < 7; i++) {
      redis.call("XADD t * f v");
      redis.call("XLEN t");
    }
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    for (String histogram : List.of("commit_latency_seconds", "journal_sync_seconds")) {
      assertThat(broker.metric(histogram + "_count")).isEqualTo(7);
      assertThat(series("sluice_" + histogram + "_bucket"))
          .map(line -> Double.valueOf(line.substring(line.indexOf(' '))))
          .isSorted()
          .endsWith(7.0);
    }
    assertThat(broker.metric("journal_sync_seconds_sum")).isPositive();
    assertThat(broker.metric("commit_latency_seconds_sum"))
        .isBetween(broker.metric("journal_sync_seconds_sum"), seconds);
  }

  @Test
  void connectionsAreCountedByPort() {
    try (RespSocket second = broker.resp();
        Admin admin = Admin.connect(broker.url())) {
      second.call("PING");
      admin.createTopic("t").join();
      assertThat(broker.metric("connections{port=\"resp\"}")).isEqualTo(2);
      assertThat(broker.metric("connections{port=\"grpc\"}")).isEqualTo(1);
      assertThat(broker.metric("connections{port=\"http\"}")).isPositive();
    }
    eventually(() -> assertThat(broker.metric("connections{port=\"resp\"}")).isEqualTo(1));
    eventually(() -> assertThat(broker.metric("connections{port=\"grpc\"}")).isZero());
  }

  @Test
  void theManualListsExactlyWhatIsServed() throws IOException {
    redis.call("XGROUP CREATE t g 0 MKSTREAM");
    List<String> listed =
        Pattern.compile("^\\| `(sluice_\\w+)` ", Pattern.MULTILINE)
            .matcher(Files.readString(Path.of("../docs/monitoring.md")))
            .results()
            .map(row -> row.group(1))
            .toList();
    assertThat(series("# TYPE sluice_"))
        .map(line -> line.split(" ", -1)[2])
        .containsExactlyInAnyOrderElementsOf(listed);
  }
}
