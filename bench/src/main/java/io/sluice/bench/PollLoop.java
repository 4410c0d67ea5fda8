package io.sluice.bench;

import java.time.Duration;

/** Runs a pull consumer on a thread of its own, until it is stopped or fails. */
final class PollLoop {
  private static final Duration STOP_LIMIT = Duration.ofSeconds(30);

  private final Thread thread;
  private volatile boolean stopping;

  /** Each call of {@code poll} must return soon, even when there are no messages. */
  PollLoop(Runnable poll, Arrivals arrivals) {
    thread =
        new Thread(
            () -> {
              while (!stopping) {
                poll.run();
              }
            },
            "consumer");
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((failed, cause) -> arrivals.fail(cause));
    thread.start();
  }

  void stop() throws InterruptedException {
    stopping = true;
    thread.join(STOP_LIMIT.toMillis());
    if (thread.isAlive()) {
      throw new BenchFailure(
          "The consumer did not stop in %d s.".formatted(STOP_LIMIT.toSeconds()));
    }
  }
}
