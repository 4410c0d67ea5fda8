package io.sluice.broker.testing;

import java.util.Random;
import java.util.function.Consumer;

/**
 * Runs a random test once for each seed, and names the seed that fails. {@code -Dseed=N} runs that
 * one alone, and {@code -Dseeds=N} runs N of them.
 */
public final class Seeds {
  private Seeds() {}

  public static void forEach(int count, Consumer<Random> test) {
    Long only = Long.getLong("seed");
    long first = only == null ? 0 : only;
    long end = only == null ? Integer.getInteger("seeds", count) : only + 1;
    for (long seed = first; seed < end; seed++) {
      try {
        // Neighbouring seeds would give nearly the same first draws.
        test.accept(new Random(seed * 0x9E3779B97F4A7C15L));
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("With -Dseed=" + seed + ": " + e.getMessage(), e);
      }
    }
  }
}
