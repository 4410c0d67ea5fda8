package io.sluice.broker.engine;

/** The thread that owns the engine, and its clock. */
public interface Loop {
  long nowMs();

  /** Runs a task on the loop, after the I/O that is ready now. Any thread may call this. */
  void execute(Runnable task);

  /** Runs a task once the loop has looked for I/O again, without waiting for any. */
  void afterNextPoll(Runnable task);

  Timer schedule(long delayMs, Runnable task);

  /** A task that has yet to run. */
  @FunctionalInterface
  interface Timer {
    /** A timer that was never set. */
    Timer NONE = () -> {};

    void cancel();
  }
}
