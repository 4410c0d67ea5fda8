package io.sluice.consumer;

import static java.util.Objects.requireNonNull;

import io.sluice.client.Codec;
import io.sluice.client.internal.Checks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;

/**
 * The options of a subscription, and the kinds of handler that start one.
 *
 * <pre>{@code
 * consumer.subscription("orders", "billing")
 *     .concurrency(8)
 *     .decode(Codec.protobuf(Order.parser()))
 *     .subscribe(order -> charge(order.value()));
 * }</pre>
 *
 * <p>With every kind, the messages of one key are handled in order and never at the same time.
 *
 * @param <M> what the handler takes: a {@link Message}, or after {@link #decode} a {@link Decoded}
 */
public final class SubscriptionBuilder<M> {
  private static final int MAX_CONCURRENCY = 10_000;
  private static final int MAX_THREADS = 1024;
  private static final Duration MAX_EXTENSION = Duration.ofDays(366);

  private final Consumer consumer;
  private final Source source;
  private final Reader<M> reader;
  private int concurrency = 1;
  private int maxPrefetch = PrefetchWindow.MAX_MESSAGES;
  private long maxExtensionMs = TimeUnit.HOURS.toMillis(1);

  SubscriptionBuilder(Consumer consumer, Source source, Reader<M> reader) {
    this.consumer = consumer;
    this.source = source;
    this.reader = reader;
  }

  /**
   * Sets how many messages, or batches, are handled at once. The default is 1. A handler that may
   * block gets a thread for each, up to 1,024. For the others the most is 10,000.
   */
  public SubscriptionBuilder<M> concurrency(int handlers) {
    concurrency = Checks.range("concurrency", handlers, 1, MAX_CONCURRENCY);
    return this;
  }

  /**
   * Sets how long the deadline of a running message is extended. After that, or after one ack
   * deadline if that is longer, its attempt counts as failed. The default is an hour.
   */
  public SubscriptionBuilder<M> maxExtension(Duration limit) {
    maxExtensionMs = Checks.millis("maxExtension", limit, 0, MAX_EXTENSION.toMillis());
    return this;
  }

  /**
   * Limits the messages that it holds at once, running ones included. Within this, and within 8
   * MiB, it takes about a tenth of a second of work. The default and the most is 32,768.
   */
  public SubscriptionBuilder<M> maxPrefetch(int messages) {
    maxPrefetch = Checks.range("maxPrefetch", messages, 1, PrefetchWindow.MAX_MESSAGES);
    return this;
  }

  /**
   * Returns a builder with the same options, whose handler takes decoded values. A message for
   * which the codec throws goes straight to dead letters, unless it throws a {@link Nack}.
   */
  public <T> SubscriptionBuilder<Decoded<T>> decode(Codec<T> codec) {
    SubscriptionBuilder<Decoded<T>> decoding =
        new SubscriptionBuilder<>(
            consumer, source, Reader.decoding(requireNonNull(codec, "codec")));
    decoding.concurrency = concurrency;
    decoding.maxPrefetch = maxPrefetch;
    decoding.maxExtensionMs = maxExtensionMs;
    return decoding;
  }

  /** Starts a handler that takes one message at a time. */
  public Subscription subscribe(MessageHandler<M> handler) {
    requireNonNull(handler, "handler");
    Shape shape = Shape.blocking(concurrency);
    return consumer.start(
        settings(shape),
        shape.sequential() ? Works.sequence(reader, handler) : Works.single(reader, handler));
  }

  /**
   * Starts a handler that takes what is waiting, up to {@code maxMessages}, and never waits for
   * more. A batch is acked or nacked whole, and a message that has failed before comes alone.
   */
  public Subscription subscribeBatches(int maxMessages, MessageHandler<List<M>> handler) {
    Checks.range("maxMessages", maxMessages, 1, PrefetchWindow.MAX_MESSAGES);
    return consumer.start(
        settings(Shape.batches(concurrency, maxMessages)),
        Works.batch(reader, requireNonNull(handler, "handler")));
  }

  /** Starts a handler that finishes later. The concurrency bounds its unfinished stages. */
  public Subscription subscribeAsync(AsyncHandler<M> handler) {
    return consumer.start(
        settings(Shape.async(concurrency)),
        Works.async(reader, requireNonNull(handler, "handler")));
  }

  /**
   * Starts a handler whose outputs are stored exactly once for each message, as by {@link
   * Consumer#ackAndPublish(Message, List)}. A key's next message starts once that is confirmed, and
   * other keys go on meanwhile.
   */
  public Subscription transform(Transformer<M> transformer) {
    return consumer.start(
        settings(Shape.committing(concurrency)),
        Works.committing(reader, requireNonNull(transformer, "transformer"), consumer));
  }

  /**
   * Returns a publisher that starts a subscription for each of its subscribers, which then share
   * the group's messages. The concurrency bounds the deliveries that a subscriber has yet to ack or
   * nack. Cancelling closes the subscription, and closing the consumer completes it.
   */
  public Flow.Publisher<Delivery<M>> publisher() {
    SubscriptionSettings settings = settings(Shape.async(concurrency));
    return subscriber -> new FlowSubscription<M>(subscriber).start(consumer, settings, reader);
  }

  private SubscriptionSettings settings(Shape shape) {
    Checks.range("The concurrency of a handler that may block", shape.threads(), 1, MAX_THREADS);
    return new SubscriptionSettings(
        source,
        consumer.ackDeadlineMs,
        TimeUnit.MILLISECONDS.toNanos(maxExtensionMs),
        maxPrefetch,
        shape,
        consumer.metrics);
  }
}
