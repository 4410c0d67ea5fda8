package io.sluice.broker.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Counts durations in fixed buckets. Any thread may use it. */
public final class Histogram {
  private static final long[] BOUNDS_NANOS =
      LongStream.of(100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000)
          .flatMap(decade -> LongStream.of(decade, decade * 5 / 2, decade * 5))
          .toArray();

  /** How many durations were no longer than a bound. */
  public record Bucket(long boundNanos, long count) {}

  /** The counts at one moment, with the buckets in rising order. */
  public record Reading(List<Bucket> buckets, long count, long sumNanos) {}

  private final long[] counts = new long[BOUNDS_NANOS.length + 1];
  private long sumNanos;

  public synchronized void add(long nanos) {
    int bucket = 0;
    while (bucket < BOUNDS_NANOS.length && nanos > BOUNDS_NANOS[bucket]) {
      bucket++;
    }
    counts[bucket]++;
    sumNanos += nanos;
  }

  public synchronized Reading read() {
    List<Bucket> buckets = new ArrayList<>();
    long count = 0;
    for (int bucket = 0; bucket < BOUNDS_NANOS.length; bucket++) {
      count += counts[bucket];
      buckets.add(new Bucket(BOUNDS_NANOS[bucket], count));
    }
    return new Reading(buckets, count + counts[BOUNDS_NANOS.length], sumNanos);
  }
}
