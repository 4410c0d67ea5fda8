package io.sluice.broker.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.engine.Histogram;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Map;

/**
 * Writes Prometheus's text format, version 0.0.4. The client libraries hold several objects for
 * each series, and the whole of a scrape at once, which 100,000 groups do not leave room for.
 */
final class MetricText {
  private final StringBuilder text = new StringBuilder();
  private boolean labelled;

  /** Begins a metric. All of its samples must follow before the next. */
  void family(String name, String type, String help) {
    text.append("# HELP ").append(name).append(' ').append(help).append('\n');
    text.append("# TYPE ").append(name).append(' ').append(type).append('\n');
  }

  void gauge(String name, Number value, String help) {
    family(name, "gauge", help);
    sample(name).value(value.doubleValue());
  }

  void counter(String name, Number value, String help) {
    family(name, "counter", help);
    sample(name).value(value.doubleValue());
  }

  /** Writes a gauge with one label, and a series for each of that label's values. */
  void gauges(String name, String label, Map<String, ? extends Number> values, String help) {
    family(name, "gauge", help);
    values.forEach((key, value) -> sample(name).label(label, key).value(value.doubleValue()));
  }

  void histogram(String name, Histogram.Reading reading, String help) {
    family(name, "histogram", help);
    for (Histogram.Bucket bucket : reading.buckets()) {
      BigDecimal seconds = BigDecimal.valueOf(bucket.boundNanos(), 9).stripTrailingZeros();
      sample(name + "_bucket").label("le", seconds.toPlainString()).value((double) bucket.count());
    }
    sample(name + "_bucket").label("le", "+Inf").value((double) reading.count());
    sample(name + "_sum").value(reading.sumNanos() / 1e9);
    sample(name + "_count").value((double) reading.count());
  }

  /** Begins a line, which {@link #value} ends. */
  MetricText sample(String name) {
    text.append(name);
    labelled = false;
    return this;
  }

  MetricText label(String name, String value) {
    text.append(labelled ? ',' : '{').append(name).append("=\"");
    labelled = true;
    for (int i = 0; i < value.length(); i++) {
      appendEscaped(value.charAt(i));
    }
    text.append('"');
    return this;
  }

  /** The format would let a control character through, to the terminal of whoever reads it. */
  private void appendEscaped(char c) {
    if (c == '"' || c == '\\') {
      text.append('\\').append(c);
    } else if (c == '\n') {
      text.append("\\n");
    } else if (Character.isISOControl(c)) {
      text.append(HexFormat.of().withPrefix("\\\\x").formatHex(String.valueOf(c).getBytes(UTF_8)));
    } else {
      text.append(c);
    }
  }

  void value(double value) {
    text.append(labelled ? "} " : " ").append(value).append('\n');
  }

  void append(MetricText other) {
    text.append(other.text);
  }

  int length() {
    return text.length();
  }

  /** Returns what has been written since the last call. */
  byte[] take() {
    byte[] bytes = text.toString().getBytes(UTF_8);
    text.setLength(0);
    return bytes;
  }
}
