package io.sluice.broker.testing;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** Waits for what another thread or process is about to bring about. */
public final class Eventually {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(40);

  private Eventually() {}

  /** Repeats an assertion until it passes, and fails with its last message if it never does. */
  public static void eventually(Runnable assertion) {
    long startNanos = System.nanoTime();
    while (true) {
      try {
        assertion.run();
        return;
      } catch (AssertionError e) {
        if (System.nanoTime() - startNanos > PATIENCE_NANOS) {
          throw e;
        }
        pause(10);
      }
    }
  }

  /** Returns a value once it has stopped changing. */
  public static long settled(LongSupplier value) {
    for (long previous = value.getAsLong(); ; ) {
      pause(400);
      long current = value.getAsLong();
      if (current == previous) {
        return current;
      }
      previous = current;
    }
  }

  public static void pause(long millis) {
    long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    for (long left; (left = endNanos - System.nanoTime()) > 0; ) {
      LockSupport.parkNanos(left);
    }
  }
}
