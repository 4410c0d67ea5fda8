package io.sluice.bench;

import java.time.Duration;

/** Puts a limit on a wait. */
final class Deadline {
  private final long endNanos;

  Deadline(Duration limit) {
    endNanos = System.nanoTime() + limit.toNanos();
  }

  boolean hasPassed() {
    return System.nanoTime() - endNanos >= 0;
  }
}
