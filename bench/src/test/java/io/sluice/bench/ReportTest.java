package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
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
    assertThat(report.table()).contains("sluice / kafka-share: 2.50x");
  }

  @Test
  void hasNoRatiosWithoutSluice() {
    assertThat(report(result("kafka-share", 400)).json().getJsonObject("ratios")).isEmpty();
  }

  @Test
  void writesEachContendersFiguresAsJson() {
    JsonObject json =
        new JsonObject(report(result("a", 500_000, 100_000, 900_000)).json().encodePrettily());
    assertThat(json.fieldNames()).containsExactly("ratios", "results", "method", "machine");
    assertThat(json.getJsonObject("results").getJsonObject("a").getMap())
        .containsEntry("medianMessagesPerSecond", 500_000)
        .containsEntry("minMessagesPerSecond", 100_000)
        .containsEntry("maxMessagesPerSecond", 900_000)
        .containsEntry("serverCpuSecondsPerMillion", 1.2)
        .containsEntry("clientCpuSecondsPerMillion", 0.4);
  }

  private static Report report(Result... results) {
    return new Report(Benchmark.named("cycle"), Options.parse(), List.of(results));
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
                        Duration.ofMillis(200)))
            .toList());
  }
}
