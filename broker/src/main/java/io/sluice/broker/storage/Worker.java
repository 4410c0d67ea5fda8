package io.sluice.broker.storage;

import io.sluice.broker.engine.Loop;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Runs disk work on another thread, and its sequel on the loop. A failure stops the engine. */
final class Worker {
  /** Work on files, with a result. */
  @FunctionalInterface
  interface Job<T> {
    T run() throws IOException;
  }

  /** What the workers of one storage share. */
  static final class Control {
    final Loop loop;
    private Consumer<Throwable> onFailed = failure -> {};
    private volatile boolean stopped;
    private volatile boolean failed;

    Control(Loop loop) {
      this.loop = loop;
    }

    void reportFailuresTo(Consumer<Throwable> listener) {
      onFailed = listener;
    }

    /** From now on, no job begins and no sequel runs. */
    void stop() {
      stopped = true;
    }

    boolean hasFailed() {
      return failed;
    }

    /** Runs a step of background work, on the loop. */
    void guard(Runnable step) {
      try {
        if (!stopped) {
          step.run();
        }
      } catch (RuntimeException | Error e) {
        fail(e);
      }
    }

    void schedule(long delayMs, Runnable step) {
      loop.schedule(delayMs, () -> guard(step));
    }

    private void fail(Throwable cause) {
      stopped = true;
      onFailed.accept(cause);
    }
  }

  private final Control control;
  private final Executor thread;

  Worker(Control control, Executor thread) {
    this.control = control;
    this.thread = thread;
  }

  <T> void run(Job<T> job, Consumer<T> sequel) {
    if (!control.stopped) {
      thread.execute(() -> control.loop.execute(outcomeOf(job, sequel)));
    }
  }

  /** Does the same without leaving the loop. */
  <T> void runHere(Job<T> job, Consumer<T> sequel) {
    outcomeOf(job, sequel).run();
  }

  private <T> Runnable outcomeOf(Job<T> job, Consumer<T> sequel) {
    if (control.stopped) {
      return () -> {};
    }
    try {
      T result = job.run();
      return () -> control.guard(() -> sequel.accept(result));
    } catch (IOException | RuntimeException | Error e) {
      // Nothing that is queued behind a failed sync may run: it could falsely succeed.
      control.failed = true;
      control.stop();
      return () -> control.fail(e);
    }
  }
}
