package io.sluice.producer;

import io.sluice.client.SluiceException;
import java.lang.System.Logger;
import java.util.concurrent.atomic.LongAdder;

/** Counts how a producer's sends end, a batch at a time, and logs when they begin to fail. */
final class Outcomes {
  private static final Logger LOG = System.getLogger(Producer.class.getName());

  final LongAdder storedMessages = new LongAdder();
  final LongAdder duplicateMessages = new LongAdder();
  final LongAdder failedMessages = new LongAdder();
  final LongAdder confirmedBytes = new LongAdder();
  final LongAdder confirmedBatches = new LongAdder();
  final LongAdder confirmedBatchNanos = new LongAdder();
  final LongAdder interruptedBatches = new LongAdder();

  /** Confined to the channel's thread. */
  private boolean failing;

  void confirmed(PendingSend send, long duplicates) {
    failing = false;
    storedMessages.add(send.messages() - duplicates);
    duplicateMessages.add(duplicates);
    confirmedBytes.add(send.messageBytes());
    confirmedBatches.increment();
    confirmedBatchNanos.add(System.nanoTime() - send.startNanos);
  }

  void failed(PendingSend send, SluiceException failure) {
    failedMessages.add(send.messages());
    if (!failing) {
      failing = true;
      LOG.log(Logger.Level.WARNING, "Publishes are failing. " + failure.getMessage());
    }
  }
}
