package io.sluice.broker.access;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * How many more attempts each source may make: a burst, which grows back by one at each interval.
 * It forgets the source that it has not heard of for longest.
 */
final class Allowance {
  private static final int MAX_SOURCES = 16_384;

  private final int burst;
  private final long intervalMs;

  /** When each source will have its whole burst again. */
  private final Map<String, Long> wholeAtMs = new LinkedHashMap<>(16, 0.75f, true);

  Allowance(int burst, long intervalMs) {
    this.burst = burst;
    this.intervalMs = intervalMs;
  }

  boolean hasAny(String source, long nowMs) {
    return owedMs(source, nowMs) <= (burst - 1) * intervalMs;
  }

  void spend(String source, long nowMs) {
    wholeAtMs.put(source, nowMs + owedMs(source, nowMs) + intervalMs);
    if (wholeAtMs.size() > MAX_SOURCES) {
      wholeAtMs.remove(wholeAtMs.keySet().iterator().next());
    }
  }

  void refund(String source) {
    wholeAtMs.computeIfPresent(source, (same, atMs) -> atMs - intervalMs);
  }

  private long owedMs(String source, long nowMs) {
    long owedMs = wholeAtMs.getOrDefault(source, nowMs) - nowMs;
    if (owedMs > burst * intervalMs) {
      // The clock has been set back, which must not lock anyone out for that long.
      owedMs = burst * intervalMs;
      wholeAtMs.put(source, nowMs + owedMs);
    }
    return Math.max(0, owedMs);
  }
}
