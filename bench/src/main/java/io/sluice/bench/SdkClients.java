package io.sluice.bench;

import io.sluice.client.Admin;
import io.sluice.client.MessageId;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Subscription;
import io.sluice.producer.Producer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A producer and subscriptions from Sluice's public SDKs, with a future for every message. */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks get the outcomes.
abstract class SdkClients implements CycleContender.Clients {
  static final String GROUP = "g";

  final String topic;
  final Arrivals arrivals;
  final Producer producer;
  final List<Subscription> subscriptions = new ArrayList<>();

  private final SdkTarget target;
  private final List<Consumer> consumers = new ArrayList<>();
  private final AtomicLong publishes = new AtomicLong();
  private final BiConsumer<MessageId, @Nullable Throwable> onPublished;

  SdkClients(SdkTarget target, String topic, Arrivals arrivals) {
    this.target = target;
    this.topic = topic;
    this.arrivals = arrivals;
    producer = target.client(Producer::builder).connect();
    onPublished =
        (id, failure) -> {
          if (failure == null) {
            publishes.incrementAndGet();
          } else {
            arrivals.fail(failure);
          }
        };
  }

  /** Adds a subscription that has a connection of its own. */
  final void add(Function<Consumer, Subscription> subscribe) {
    Consumer consumer = target.client(Consumer::builder).connect();
    consumers.add(consumer);
    Subscription subscription = subscribe.apply(consumer);
    subscriptions.add(subscription);
    subscription
        .stopped()
        .exceptionally(
            failure -> {
              arrivals.fail(failure);
              return null;
            });
  }

  final void count(CompletableFuture<MessageId> published) {
    published.whenComplete(onPublished);
  }

  @Override
  public final void flush() {
    producer.flush().join();
  }

  @Override
  public final long confirmedPublishes() {
    return publishes.get();
  }

  @Override
  public final long confirmedAcks() {
    return subscriptions.stream().mapToLong(Subscription::acknowledged).sum();
  }

  @Override
  public void closeAndDelete() {
    consumers.forEach(Consumer::close);
    producer.close();
    try (Admin admin = target.client(Admin::builder).connect()) {
      admin.deleteTopic(topic).join();
    }
  }
}
