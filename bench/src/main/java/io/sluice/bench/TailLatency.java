package io.sluice.bench;

import io.sluice.producer.Producer;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** The time from a send to its handler, for a consumer that keeps up with a steady producer. */
final class TailLatency {
  static final int MESSAGES_PER_SECOND = 10_000;

  private static final long INTERVAL_NANOS = 1_000_000_000 / MESSAGES_PER_SECOND;

  /** These are not measured, since they wait for the subscription to open. */
  private static final int LEAD_IN_MESSAGES = MESSAGES_PER_SECOND / 2;

  private TailLatency() {}

  /** Counts from when each send was due, so a stalled producer hides nothing. In milliseconds. */
  @SuppressWarnings("FutureReturnValueIgnored") // The flush gets the outcomes.
  static Quantiles measure(String url, String name, int messages, PayloadPool payloads)
      throws InterruptedException {
    NumberedTopic topic = new NumberedTopic(url, name, LEAD_IN_MESSAGES + messages, payloads);
    long[] arrivalNanos = new long[topic.messages()];
    try (Producer producer = Producer.connect(url);
        Drain drain = new Drain(topic, sequence -> arrivalNanos[sequence] = System.nanoTime())) {
      producer.ping().join();
      long startNanos = System.nanoTime();
      for (int i = 0; i < topic.messages(); i++) {
        for (long wait; (wait = startNanos + i * INTERVAL_NANOS - System.nanoTime()) > 0; ) {
          LockSupport.parkNanos(wait);
        }
        producer.send(name, payloads.payload(i));
      }
      producer.flush().join();
      drain.await();
      return new Quantiles(
          IntStream.range(LEAD_IN_MESSAGES, topic.messages())
              .mapToDouble(i -> (arrivalNanos[i] - startNanos - i * INTERVAL_NANOS) / 1e6));
    }
  }
}
