package io.sluice.broker.history;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** Unix microseconds that never repeat or go back, so any two events have an order. */
final class Clock {
  private static final long OFFSET_US = measureOffsetUs();
  private static final AtomicLong lastUs = new AtomicLong();

  private Clock() {}

  static long nowUs() {
    return lastUs.accumulateAndGet(
        System.nanoTime() / 1000 + OFFSET_US, (last, now) -> Math.max(last + 1, now));
  }

  /** A pause between the two readings makes the offset too small, so the largest is the best. */
  private static long measureOffsetUs() {
    return LongStream.generate(
            () ->
                ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()) - System.nanoTime() / 1000)
        .limit(100)
        .max()
        .orElseThrow();
  }
}
