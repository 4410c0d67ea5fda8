package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class FiguresTest {
  @Test
  void dividesSluiceByEachPeerAndMarksAnAbsentMetric() {
    SluiceMetrics metrics =
        SluiceMetrics.parse("# TYPE x\nsluice_a 1.5E3\nsluice_b{c=\"d e\"} 2\n");
    Figures figures = new Figures("row");
    figures.put("sluice", "bytes", metrics.get("sluice_a"));
    figures.put("sluice", "reads", metrics.get("sluice_absent"));
    figures.put("redis", "bytes", 6000);
    figures.compare("bytes");

    assertThat(figures.lines().stream().map(line -> line.replaceAll(" +", " ")))
        .containsExactly(
            "row sluice bytes 1,500",
            "row sluice reads n/a",
            "row redis bytes 6,000",
            "row redis bytesSluiceOverThis 0.250");
    assertThat(figures.json().getJsonObject("sluice").encode())
        .isEqualTo("{\"bytes\":1500,\"reads\":null}");
  }

  @Test
  void aQuantileIsTheLeastValueThatCoversItsShare() {
    Quantiles quantiles = new Quantiles(IntStream.range(0, 1000).mapToDouble(i -> 1000 - i));

    assertThat(quantiles.at(0.99)).isEqualTo(990);
    assertThat(quantiles.at(0.999)).isEqualTo(999);
    assertThat(quantiles.max()).isEqualTo(1000);
  }
}
