package io.sluice.consumer;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Objects;

/**
 * Keeps a consumer's counts as Micrometer counters, tagged with the topic and group. No other class
 * needs {@code micrometer-core}, which the SDK does not bring with it.
 */
public final class MicrometerMetrics implements ConsumerMetrics {
  private final MeterRegistry registry;

  public MicrometerMetrics(MeterRegistry registry) {
    this.registry = Objects.requireNonNull(registry, "registry");
  }

  @Override
  public void add(String topic, String group, Count count, long amount) {
    Counter.Builder counter =
        switch (count) {
          case RECEIVED -> counter("received");
          case HANDLED -> counter("handled");
          case HANDLER_NANOS -> counter("handling").baseUnit("seconds");
          case ACKED -> counter("acked");
          case FAILED -> counter("nacked").tag("kind", "retry");
          case RELEASED -> counter("nacked").tag("kind", "release");
          case DEAD_LETTERED -> counter("nacked").tag("kind", "dead_letter");
          case DISCONNECTS -> counter("disconnects");
        };
    counter
        .tags("topic", topic, "group", group)
        .register(registry)
        .increment(count == Count.HANDLER_NANOS ? amount / 1e9 : (double) amount);
  }

  private static Counter.Builder counter(String name) {
    return Counter.builder("sluice.consumer." + name);
  }
}
