package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class ReportTest {
  @Test
  void takesTheMiddleRateOrTheMeanOfTheMiddleTwo() {
    assertThat(result("a", 7).medianRate()).isEqualTo(7);
    assertThat(result("a", 900, 10, 20).medianRate()).isEqualTo(20);
    assertThat(result("a", 900, 10, 40, 20).medianRate()).isEqualTo(30);
  }

  @Test
  void dividesSluiceByEachPeer() {
    Report report =
        report(result("kafka-share", 400), result("sluice", 1000), result("redis-always", 200));
    assertThat(report.json().getJsonObject("ratios").encode())
        .isEqualTo("{\"kafka-share\":2.5,\"redis-always\":5.0}");
    assertThat(report.table()).containsPattern("kafka-share .* 2.50x +2.0x met");
  }

  @Test
  void hasNoRatiosWithoutSluice() {
    assertThat(report(result("kafka-share", 400)).json().getJsonObject("ratios")).isEmpty();
  }

  @Test
  void writesEachContendersFiguresAsJson() {
    JsonObject json =
        new JsonObject(report(result("a", 500_000, 100_000, 900_000)).json().encodePrettily());
    assertThat(json.fieldNames())
        .containsExactly("ratios", "targets", "results", "work", "method", "machine");
    assertThat(json.getJsonObject("results").getJsonObject("a").getMap())
        .containsEntry("medianMessagesPerSecond", 500_000)
        .containsEntry("minMessagesPerSecond", 100_000)
        .containsEntry("maxMessagesPerSecond", 900_000)
        .containsEntry("serverCpuSecondsPerMillion", 1.2)
        .containsEntry("clientCpuSecondsPerMillion", 0.4);
  }

  @Test
  void holdsEachRowToItsOwnTarget() {
    Report report = respReport();
    assertThat(report.table().lines().skip(2).map(line -> line.replaceAll(" +", " ")))
        .containsExactly(
            "xadd-1 sluice 300,000 300,000 300,000 2.000 0.667",
            "xadd-1 redis-always 100,000 100,000 100,000 6.000 2.000 3.00x 1.2x met",
            "xadd-128 sluice 600,000 600,000 600,000 1.000 0.333",
            "xadd-128 redis-always 200,000 200,000 200,000 3.000 1.000 3.00x 4.0x missed");
    JsonObject rows = report.json().getJsonObject("rows");
    assertThat(rows.fieldNames()).containsExactly("xadd-1", "xadd-128");
    JsonObject row = rows.getJsonObject("xadd-128");
    assertThat(row.getJsonObject("ratios").encode()).isEqualTo("{\"redis-always\":3.0}");
    assertThat(row.getJsonObject("targets").encode()).isEqualTo("{\"redis-always\":4.0}");
  }

  @Test
  void hasNoTargetsForOtherSizes() {
    Report report = respReport("--value-bytes=1000");
    assertThat(report.table()).endsWith("3.00x");
    assertThat(report.json().getJsonObject("rows").getJsonObject("xadd-1").getJsonObject("targets"))
        .isEmpty();
  }

  @Test
  void addsUpWhatTheServerCountedAndMarksWhatItDidNot() {
    Duration time = Duration.ofSeconds(30);
    Sample sample =
        new Sample(1, time, time, time, Map.of("checkpoints", 4.0, "written", Double.NaN));
    Report report = report(new Result("sluice", "defaults", List.of(sample, sample)));

    assertThat(report.table()).endsWith("sluice, in 60.0 s measured: checkpoints 8; written n/a");
    assertThat(report.json().getJsonObject("results").getJsonObject("sluice").getMap())
        .containsEntry("checkpoints", 8L)
        .containsEntry("written", null);
  }

  private static Report report(Result... results) {
    return new Report(Options.parse(), List.of(row("cycle", "cycle", results)));
  }

  private static Report respReport(String... flags) {
    return new Report(
        Options.parse(Stream.concat(Stream.of("resp"), Stream.of(flags)).toArray(String[]::new)),
        List.of(
            row("resp", "xadd-1", result("sluice", 300_000), result("redis-always", 100_000)),
            row("resp", "xadd-128", result("sluice", 600_000), result("redis-always", 200_000))));
  }

  private static RowResults row(String benchmark, String name, Result... results) {
    return new RowResults(Benchmarks.named(benchmark).row(name), List.of(results));
  }

  private static Result result(String name, int... rates) {
    return new Result(
        name,
        "defaults",
        Arrays.stream(rates)
            .mapToObj(
                rate ->
                    new Sample(
                        rate,
                        Duration.ofSeconds(1),
                        Duration.ofMillis(600),
                        Duration.ofMillis(200),
                        Map.of()))
            .toList());
  }
}
