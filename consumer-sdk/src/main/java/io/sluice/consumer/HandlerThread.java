package io.sluice.consumer;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The thread that runs a subscription's handler. It is no daemon, so a program stays alive while it
 * is subscribed. Its queue is bounded by the subscription's credit.
 */
final class HandlerThread {
  private final MessageHandler handler;
  private final Runnable onBatchFinished;
  private final Consumer<Error> onError;
  private final ThreadPoolExecutor executor =
      new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Marked::new);
  private volatile boolean halted;

  HandlerThread(MessageHandler handler, Runnable onBatchFinished, Consumer<Error> onError) {
    this.handler = handler;
    this.onBatchFinished = onBatchFinished;
    this.onError = onError;
    executor.prestartCoreThread();
  }

  /** Tells whether the caller is a handler, which must not wait for its own subscription. */
  static boolean isCurrent() {
    return Thread.currentThread() instanceof Marked;
  }

  void submit(DeliveredBatch batch) {
    executor.execute(() -> run(batch));
  }

  /** Starts no further message. Any thread may call this, and it takes effect at once. */
  void halt() {
    halted = true;
  }

  /**
   * Ends the thread, and interrupts a handler that is still running: its result has no way back.
   */
  void end() {
    halt();
    executor.shutdownNow();
  }

  private void run(DeliveredBatch batch) {
    try {
      batch.run(handler, () -> halted);
    } catch (Error e) {
      halt();
      onError.accept(e);
    }
    onBatchFinished.run();
  }

  private static final class Marked extends Thread {
    Marked(Runnable work) {
      super(work, "sluice-handler");
      setDaemon(false);
    }
  }
}
