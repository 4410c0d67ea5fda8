package io.sluice.consumer;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The threads that run a subscription's handler. They are no daemons, so a program stays alive
 * while it is subscribed.
 */
final class HandlerThreads {
  /** Completes once the handler will not be called again, and no call is in progress. */
  final CompletableFuture<@Nullable Void> exited = new CompletableFuture<>();

  private final Lineup lineup;
  private final Work work;
  private final Consumer<Error> onError;
  private final List<Thread> threads = new ArrayList<>();
  private final AtomicInteger alive;

  HandlerThreads(int count, Lineup lineup, Work work, Consumer<Error> onError) {
    this.lineup = lineup;
    this.work = work;
    this.onError = onError;
    this.alive = new AtomicInteger(count);
    for (int i = 0; i < count; i++) {
      threads.add(new Marked(this::serve));
    }
  }

  /** Tells whether the caller is a handler, which must not wait for its own subscription. */
  static boolean isCurrent() {
    return Thread.currentThread() instanceof Marked;
  }

  /** An interrupt that one message left behind must not fail the next. */
  static void clearInterrupt() {
    Thread.interrupted();
  }

  void start() {
    try {
      threads.forEach(Thread::start);
    } catch (OutOfMemoryError noMoreThreads) {
      lineup.halt();
      throw noMoreThreads;
    }
  }

  /**
   * Ends the threads, and interrupts the handlers still running: their results have no way back.
   */
  void end() {
    lineup.halt();
    threads.forEach(Thread::interrupt);
  }

  private void serve() {
    try {
      for (Run run; (run = lineup.take()) != null; clearInterrupt()) {
        perform(run);
      }
    } finally {
      if (alive.decrementAndGet() == 0) {
        exited.complete(null);
      }
    }
  }

  private void perform(Run run) {
    try {
      work.perform(run, lineup);
    } catch (Error e) {
      lineup.halt();
      onError.accept(e);
      lineup.finish(run, Nack.retry(Nack.describe(e)));
    } catch (Throwable e) {
      lineup.finish(run, Works.nackFor(e, run.current()));
    }
  }

  private static final class Marked extends Thread {
    Marked(Runnable work) {
      super(work, "sluice-handler");
      setDaemon(false);
    }
  }
}
