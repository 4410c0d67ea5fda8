package io.sluice.bench;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/** A contender's measured rounds, of which there is at least one. */
record Result(String name, String settings, List<Sample> samples) {
  double medianRate() {
    return median(Sample::messagesPerSecond);
  }

  DoubleSummaryStatistics rates() {
    return samples.stream().mapToDouble(Sample::messagesPerSecond).summaryStatistics();
  }

  double median(ToDoubleFunction<Sample> figure) {
    return new Quantiles(samples.stream().mapToDouble(figure)).median();
  }

  double measuredSeconds() {
    return samples.stream().mapToDouble(Sample::seconds).sum();
  }

  /** What the server counted in all the rounds together. */
  Map<String, Double> counted() {
    Map<String, Double> totals = new TreeMap<>();
    for (Sample sample : samples) {
      sample.counted().forEach((counter, rise) -> totals.merge(counter, rise, Double::sum));
    }
    return totals;
  }
}
