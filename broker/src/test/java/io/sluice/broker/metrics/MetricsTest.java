package io.sluice.broker.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.RespSocket;
import io.sluice.client.Admin;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MetricsTest extends BrokerFixture {
  private List<String> series(String name) {
    return broker.get("/metrics").body().lines().filter(line -> line.startsWith(name)).toList();
  }

  @Test
  void theGaugesShowEachGroupForAsLongAsItExists() {
    RespSocket client = closeLater(broker.resp());
    long tenSecondsAgo = System.currentTimeMillis() - 10_000;
    for (int i = 0; i < 5; i++) {
      client.call("XADD orders " + tenSecondsAgo + "-* f v");
    }
    client.call("XGROUP CREATE orders billing 0");
    client.call("XREADGROUP GROUP billing c COUNT 2 STREAMS orders >");

    String labels = "{group=\"billing\",partition=\"0\",topic=\"orders\"} ";
    assertThat(series("sluice_group_lag_messages"))
        .containsExactly("sluice_group_lag_messages" + labels + "3.0");
    assertThat(series("sluice_group_pending_messages"))
        .containsExactly("sluice_group_pending_messages" + labels + "2.0");
    String age = series("sluice_group_lag_seconds" + labels).get(0);
    assertThat(Double.parseDouble(age.substring(age.indexOf(' ')))).isBetween(10.0, 100.0);

    closeLater(Admin.connect(broker.url())).deleteGroup("orders", "billing").join();
    assertThat(series("sluice_group")).isEmpty();
  }

  @Test
  void aGroupOutsideDatabaseZeroIsLabelledWithItsDatabase() {
    RespSocket client = closeLater(broker.resp());
    client.call("XGROUP CREATE t g 0 MKSTREAM");
    client.call("SELECT 7");
    client.call("XADD t * f v");
    client.call("XGROUP CREATE t g 0");

    assertThat(series("sluice_group_lag_messages"))
        .containsExactlyInAnyOrder(
            "sluice_group_lag_messages{group=\"g\",partition=\"0\",topic=\"t\"} 0.0",
            "sluice_group_lag_messages{db=\"7\",group=\"g\",partition=\"0\",topic=\"t\"} 1.0");
  }

  @Test
  void anyNameIsOneLabelAndDifferentNamesAreDifferentSeries() {
    RespSocket client = closeLater(broker.resp());
    for (String group :
        List.of("\u00fe", "\u00ff", "\\xff", "a\"} 1\nforged 2", "caf\u00c3\u00a9")) {
      client.callWith("XGROUP", "CREATE", "t", group, "0", "MKSTREAM");
    }

    assertThat(series("sluice_group_lag_messages"))
        .map(line -> line.substring(line.indexOf('"') + 1, line.indexOf("\",partition")))
        .containsExactlyInAnyOrder(
            "\\\\xfe", "\\\\xff", "\\\\x5cxff", "a\\\"} 1\\nforged 2", "café");
    assertThat(series("forged")).isEmpty();
  }

  @Test
  void memoryShowsBesideItsLimit() {
    assertThat(series("sluice_data_memory"))
        .containsExactly(
            "sluice_data_memory_bytes 0.0", "sluice_data_memory_limit_bytes 1.073741824E9");
    closeLater(broker.resp()).call("XADD t * f v");
    assertThat(series("sluice_data_memory_bytes")).doesNotContain("sluice_data_memory_bytes 0.0");
  }

  @Test
  void scrapesThatOverlapAreAllAnswered() {
    closeLater(broker.resp()).call("XGROUP CREATE t g 0 MKSTREAM");
    assertThat(IntStream.range(0, 40).parallel().mapToObj(i -> series("sluice_group")))
        .allSatisfy(lines -> assertThat(lines).hasSize(4));
  }
}
