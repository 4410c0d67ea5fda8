package io.sluice.consumer;

import io.sluice.consumer.ConsumerMetrics.Count;
import java.lang.System.Logger;
import java.util.concurrent.atomic.AtomicLong;

/** Counts what one subscription does. Confined to the channel's thread, but for the acks. */
final class Tally {
  private final Source source;
  private final ConsumerMetrics metrics;
  private final AtomicLong acked = new AtomicLong();
  private boolean warned;

  Tally(Source source, ConsumerMetrics metrics) {
    this.source = source;
    this.metrics = metrics;
  }

  long acked() {
    return acked.get();
  }

  void add(Results results) {
    add(Count.HANDLED, results.handled);
    add(Count.HANDLER_NANOS, results.handlerNanos);
    add(Count.ACKED, results.committed);
    for (Rejection rejection : results.rejections) {
      add(
          switch (rejection.nack().kind()) {
            case NACK_KIND_RELEASE -> Count.RELEASED;
            case NACK_KIND_DEAD_LETTER -> Count.DEAD_LETTERED;
            default -> Count.FAILED;
          },
          1);
    }
  }

  void add(Count count, long amount) {
    if (amount == 0) {
      return;
    }
    try {
      metrics.add(source.topic(), source.group(), count, amount);
    } catch (RuntimeException e) {
      if (!warned) {
        warned = true;
        Dispatcher.LOG.log(Logger.Level.WARNING, "A subscription cannot record its metrics.", e);
      }
    }
    if (count == Count.ACKED) {
      acked.addAndGet(amount);
    }
  }
}
