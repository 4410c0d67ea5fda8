package io.sluice.broker.cli;

import io.sluice.broker.testing.TestBroker;

/** What a broker's {@code /metrics} said at one moment. */
public record Metrics(String text) {
  public static Metrics of(Broker.Ports ports) {
    return new Metrics(TestBroker.get(ports.http(), "/metrics").body());
  }

  /** Returns the value of a metric that has no labels. */
  public long get(String name) {
    return text.lines()
        .filter(line -> line.startsWith(name + " "))
        .map(line -> (long) Double.parseDouble(line.substring(name.length())))
        .findAny()
        .orElseThrow(() -> new AssertionError("There is no metric " + name));
  }
}
