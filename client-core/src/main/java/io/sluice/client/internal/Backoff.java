package io.sluice.client.internal;

import java.util.concurrent.ThreadLocalRandom;

/** Pauses between attempts. They double, and vary so that clients do not all return at once. */
final class Backoff {
  private static final long FIRST_MS = 20;
  private static final long MAX_MS = 1_000;

  private long ceilingMs = FIRST_MS;

  long nextMs() {
    long pauseMs = ThreadLocalRandom.current().nextLong(ceilingMs / 2, ceilingMs + 1);
    ceilingMs = Math.min(2 * ceilingMs, MAX_MS);
    return pauseMs;
  }

  void reset() {
    ceilingMs = FIRST_MS;
  }
}
