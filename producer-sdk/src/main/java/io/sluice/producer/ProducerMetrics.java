package io.sluice.producer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/**
 * A producer's figures, for Micrometer. Only this class needs {@code micrometer-core}, which the
 * application supplies. The meters read counts that the producer keeps anyway.
 *
 * <pre>{@code
 * new ProducerMetrics(producer, "orders").bindTo(registry);
 * }</pre>
 */
public final class ProducerMetrics implements MeterBinder {
  private final Producer producer;
  private final Tags tags;

  /** The name becomes the tag {@code producer}, which tells the producers of a registry apart. */
  public ProducerMetrics(Producer producer, String name) {
    this.producer = producer;
    this.tags = Tags.of("producer", name);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    Outcomes outcomes = producer.outcomes;
    countMessages(registry, "stored", outcomes.storedMessages);
    countMessages(registry, "duplicate", outcomes.duplicateMessages);
    countMessages(registry, "failed", outcomes.failedMessages);
    counter("sluice.producer.confirmed", outcomes.confirmedBytes)
        .description("The encoded size of the messages that the broker has confirmed")
        .baseUnit("bytes")
        .register(registry);
    counter("sluice.producer.interrupted.batches", outcomes.interruptedBatches)
        .description("Batches that were in flight when the stream to the broker ended")
        .register(registry);
    FunctionTimer.builder(
            "sluice.producer.batches",
            outcomes,
            counts -> counts.confirmedBatches.sum(),
            counts -> counts.confirmedBatchNanos.doubleValue(),
            TimeUnit.NANOSECONDS)
        .description("The time from a batch's first message to its confirmation")
        .tags(tags)
        .register(registry);
    Gauge.builder("sluice.producer.buffered", producer.accumulator, Accumulator::bufferedBytes)
        .description("What counts toward maxBufferBytes")
        .baseUnit("bytes")
        .tags(tags)
        .register(registry);
  }

  private void countMessages(MeterRegistry registry, String outcome, LongAdder count) {
    counter("sluice.producer.messages", count)
        .description("Messages whose send has ended")
        .tag("outcome", outcome)
        .register(registry);
  }

  private FunctionCounter.Builder<LongAdder> counter(String name, LongAdder count) {
    return FunctionCounter.builder(name, count, LongAdder::doubleValue).tags(tags);
  }
}
