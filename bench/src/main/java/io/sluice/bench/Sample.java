package io.sluice.bench;

import java.time.Duration;
import java.util.Map;

/**
 * What one round took.
 *
 * @param counted how far each of the {@link Contender#counters} rose
 */
record Sample(
    int messages,
    Duration elapsed,
    Duration serverCpu,
    Duration clientCpu,
    Map<String, Double> counted) {
  double seconds() {
    return elapsed.toNanos() / 1e9;
  }

  double messagesPerSecond() {
    return messages / seconds();
  }

  double serverCpuSecondsPerMillion() {
    return secondsPerMillion(serverCpu);
  }

  double clientCpuSecondsPerMillion() {
    return secondsPerMillion(clientCpu);
  }

  private double secondsPerMillion(Duration cpu) {
    return (cpu.toNanos() / 1e9) / (messages / 1e6);
  }
}
