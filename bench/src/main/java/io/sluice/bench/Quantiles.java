package io.sluice.bench;

import java.util.List;
import java.util.stream.DoubleStream;

/** Order statistics of at least one measurement. */
final class Quantiles {
  private final double[] sorted;

  Quantiles(DoubleStream values) {
    sorted = values.sorted().toArray();
  }

  static Quantiles of(List<Double> values) {
    return new Quantiles(values.stream().mapToDouble(Double::doubleValue));
  }

  double median() {
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** The least value that this share of the measurements do not exceed. */
  double at(double share) {
    return sorted[(int) Math.ceil(share * sorted.length) - 1];
  }

  double max() {
    return at(1);
  }
}
