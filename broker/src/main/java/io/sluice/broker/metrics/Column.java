package io.sluice.broker.metrics;

import io.sluice.broker.bytes.Name;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A metric that has a series for each partition, or for each group in each.
 *
 * @param figure gives a count, milliseconds for a metric in seconds, or {@link #UNKNOWN}
 * @param byPartition if false, the figure is of the whole topic, and partition 0 reports it
 */
record Column<T>(String name, ToLongFunction<T> figure, String help, boolean byPartition) {
  static final long UNKNOWN = -1;

  static <T> Column<T> of(String name, ToLongFunction<T> figure, String help) {
    return new Column<>(name, figure, help, true);
  }

  void writeHeading(MetricText text) {
    text.family(name, name.endsWith("_total") ? "counter" : "gauge", help);
  }

  void writeSample(MetricText text, Labels labels, @Nullable Name group, long value) {
    if (byPartition || labels.partition() == 0) {
      labels.writeTo(text.sample(name), group, byPartition);
      text.value(value == UNKNOWN ? Double.NaN : value / (name.endsWith("_seconds") ? 1e3 : 1));
    }
  }
}
