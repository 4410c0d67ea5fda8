package io.sluice.bench;

import io.sluice.consumer.Consumer;
import io.sluice.consumer.Subscription;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A new group's subscription, which must get each of a topic's messages intact and in order. */
final class Drain implements AutoCloseable {
  final long startNanos;

  private final NumberedTopic topic;
  private final Consumer consumer;
  private final Subscription subscription;
  private final AtomicReference<@Nullable BenchFailure> fault = new AtomicReference<>();

  /** Belongs to the handler's thread. */
  private int next;

  Drain(NumberedTopic topic, IntConsumer onArrival) {
    this.topic = topic;
    consumer = Consumer.connect(topic.url());
    consumer.ping().join();
    startNanos = System.nanoTime();
    subscription =
        consumer.subscribe(
            topic.name(),
            UUID.randomUUID().toString(),
            message -> {
              try {
                topic.payloads().require(next, message.value());
                onArrival.accept(next++);
              } catch (BenchFailure e) {
                fault.compareAndSet(null, e); // Thrown, it would only cause a redelivery.
              }
            });
  }

  /** Returns when the broker has confirmed the last ack. */
  void await() throws InterruptedException {
    long acked = -1;
    Deadline stall = new Deadline(Commands.STALL_LIMIT);
    while (acked < topic.messages()) {
      Thread.sleep(2);
      long before = acked;
      acked = subscription.acknowledged();
      subscription.stopped().getNow(null); // Throws what stopped it.
      BenchFailure failure = fault.get();
      if (failure != null) {
        throw failure;
      }
      if (acked > before) {
        stall = new Deadline(Commands.STALL_LIMIT);
      } else if (stall.hasPassed()) {
        throw new BenchFailure(
            "Draining stalled after %d of %d messages.".formatted(acked, topic.messages()));
      }
    }
  }

  @Override
  public void close() {
    consumer.close();
  }
}
