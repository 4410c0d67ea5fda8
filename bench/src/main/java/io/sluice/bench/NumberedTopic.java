package io.sluice.bench;

import io.sluice.producer.Producer;

/** A topic of numbered payloads, which is written and drained through the SDKs. */
record NumberedTopic(String url, String name, int messages, PayloadPool payloads) {
  /** A flush reports failed sends, so a refusal is seen long before the end. */
  private static final int MESSAGES_PER_FLUSH = 1 << 20;

  /** Returns the messages a second. */
  @SuppressWarnings("FutureReturnValueIgnored") // The flushes get the outcomes.
  double write() {
    try (Producer producer = Producer.connect(url)) {
      producer.ping().join();
      long startNanos = System.nanoTime();
      for (int sent = 0; sent < messages; ) {
        producer.send(name, payloads.payload(sent++));
        if (sent % MESSAGES_PER_FLUSH == 0 || sent == messages) {
          producer.flush().join();
        }
      }
      return rateSince(startNanos);
    }
  }

  /** Has a new group take and ack all of it, and returns the messages a second. */
  double drain() throws InterruptedException {
    try (Drain drain = new Drain(this, sequence -> {})) {
      drain.await();
      return rateSince(drain.startNanos);
    }
  }

  private double rateSince(long startNanos) {
    return messages / ((System.nanoTime() - startNanos) / 1e9);
  }
}
