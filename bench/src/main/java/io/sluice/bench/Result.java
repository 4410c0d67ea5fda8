package io.sluice.bench;

import java.util.DoubleSummaryStatistics;
import java.util.List;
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
    double[] sorted = samples.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
