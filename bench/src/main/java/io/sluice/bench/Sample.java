package io.sluice.bench;

import java.time.Duration;

/** What one round took. */
record Sample(int messages, Duration elapsed, Duration serverCpu, Duration clientCpu) {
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
