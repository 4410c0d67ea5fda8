package io.sluice.broker.engine;

/** Runs an operation at the earliest of the times that it has been set for. */
final class Alarm {
  private static final long LONGEST_SLEEP_MS = 1000;

  private final Engine engine;
  private final Runnable operation;
  private Loop.Timer timer = Loop.Timer.NONE;
  private long atMs = Long.MAX_VALUE;

  Alarm(Engine engine, Runnable operation) {
    this.engine = engine;
    this.operation = operation;
  }

  void ringBy(long wantedMs) {
    if (wantedMs < atMs) {
      timer.cancel();
      atMs = wantedMs;
      timer = engine.loop().schedule(wantedMs - engine.nowMs(), () -> engine.run(this::ring));
    }
  }

  /** A timer does not follow a clock that is set forward, so this one never sleeps for long. */
  void watchClockUntil(long wantedMs) {
    ringBy(Math.min(wantedMs, engine.nowMs() + LONGEST_SLEEP_MS));
  }

  void cancel() {
    timer.cancel();
    atMs = Long.MAX_VALUE;
  }

  private void ring() {
    atMs = Long.MAX_VALUE;
    operation.run();
  }
}
