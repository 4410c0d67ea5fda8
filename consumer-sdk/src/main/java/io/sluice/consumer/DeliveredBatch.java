package io.sluice.consumer;

import java.lang.System.Logger;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * The messages of one reply, on their way through the handler. The handler's thread calls {@link
 * #run}; the channel's thread collects the results as they appear.
 */
final class DeliveredBatch {
  private static final Logger LOG = System.getLogger(Subscription.class.getName());

  final int chargedBytes;
  final long receivedAtNanos = System.nanoTime();

  private final List<Message> messages;
  private final boolean[] failed;

  /** The first message that neither the handler nor a recall has taken. */
  private final AtomicInteger next = new AtomicInteger();

  /** Writing this publishes the results before it. */
  private final AtomicInteger handled = new AtomicInteger();

  private int collected;
  private long runNanos;
  private int kept;
  private boolean recalled;
  private volatile boolean finished;

  DeliveredBatch(List<Message> messages, int chargedBytes) {
    this.messages = messages;
    this.chargedBytes = chargedBytes;
    this.kept = messages.size();
    this.failed = new boolean[messages.size()];
  }

  /** Gives each message to the handler. An {@link Error} nacks its message and ends the run. */
  void run(MessageHandler handler, BooleanSupplier halted) {
    long startNanos = System.nanoTime();
    try {
      for (int i; !halted.getAsBoolean() && (i = next.getAndIncrement()) < failed.length; ) {
        failed[i] = true;
        try {
          handler.handle(messages.get(i));
          failed[i] = false;
        } catch (Exception e) {
          LOG.log(
              Logger.Level.WARNING,
              "The handler failed on message " + messages.get(i).id() + ", which will be retried",
              e);
        } finally {
          handled.lazySet(i + 1);
          // An interrupt that one message left behind must not fail the next.
          Thread.interrupted();
        }
      }
    } finally {
      runNanos = System.nanoTime() - startNanos;
      finished = true;
    }
  }

  /** Takes back the messages that the handler has not started. It may be running one. */
  void recall(ReceiptList unstarted) {
    int started = Math.min(next.getAndSet(failed.length), kept);
    messages.subList(started, kept).forEach(unstarted::add);
    kept = started;
    recalled = true;
  }

  boolean isRecalled() {
    return recalled;
  }

  boolean hasUnstarted() {
    return next.get() < failed.length;
  }

  /** Once this is true, one more {@link #collect} gets all that is left. */
  boolean isFinished() {
    return finished;
  }

  /** Adds the results that have appeared since the last call, and returns how many there were. */
  int collect(ReceiptList acks, ReceiptList nacks) {
    int from = collected;
    for (int end = handled.get(); collected < end; collected++) {
      (failed[collected] ? nacks : acks).add(messages.get(collected));
    }
    return collected - from;
  }

  void addUncollectedTo(ReceiptList receipts) {
    messages.subList(collected, kept).forEach(receipts::add);
  }

  /** Returns the handler's mean time per message, once the batch is finished. */
  long nanosPerMessage() {
    return runNanos / Math.max(1, collected);
  }
}
