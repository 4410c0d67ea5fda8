package io.sluice.consumer;

import static java.util.Objects.requireNonNull;

import io.sluice.client.SluiceException;
import io.sluice.client.internal.Futures;
import java.lang.System.Logger;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * An async handler that passes messages to a {@link Flow.Subscriber}, and pauses while there is no
 * demand. Signals cannot overlap: the one handler thread starts after {@code onSubscribe}, and the
 * last signal waits for it to exit. The numbers are those of the Reactive Streams rules.
 *
 * @param <M> a {@link Message} or a {@link Decoded} one
 */
final class FlowSubscription<M> implements Flow.Subscription {
  /** Null once it has cancelled, or has had its last signal (3.13). */
  private Flow.@Nullable Subscriber<? super Delivery<M>> subscriber;

  private @Nullable Subscription subscription;
  private @Nullable IllegalArgumentException badRequest;
  private long demand;

  FlowSubscription(Flow.Subscriber<? super Delivery<M>> subscriber) {
    this.subscriber = requireNonNull(subscriber, "subscriber");
  }

  void start(Consumer consumer, SubscriptionSettings settings, Reader<M> reader) {
    signal(requireNonNull(subscriber), target -> target.onSubscribe(this));
    try {
      Dispatcher dispatcher = begin(consumer, settings, reader);
      if (dispatcher == null) {
        end(null);
      } else {
        Futures.always(
            dispatcher.threads.exited,
            () -> Futures.onDone(dispatcher.stopped, ignored -> end(null), this::end));
      }
    } catch (SluiceException closed) {
      end(closed);
    }
  }

  private synchronized @Nullable Dispatcher begin(
      Consumer consumer, SubscriptionSettings settings, Reader<M> reader) {
    if (subscriber == null || badRequest != null) {
      return null;
    }
    subscription = consumer.start(settings, Works.async(reader, this::emit));
    followDemand();
    return subscription.dispatcher();
  }

  @Override
  public void request(long count) {
    if (count <= 0) {
      refuse(count);
    } else {
      addDemand(count);
    }
  }

  private synchronized void addDemand(long count) {
    boolean wasPaused = demand == 0;
    demand = demand + count < 0 ? Long.MAX_VALUE : demand + count;
    if (wasPaused) {
      followDemand();
    }
  }

  private synchronized void refuse(long count) {
    badRequest =
        new IllegalArgumentException(
            "Rule 3.9 forbids a non-positive subscription request, and this is " + count + ".");
    Subscription running = subscription;
    if (running != null) {
      // The error must not wait for the deliveries that are still unsettled.
      Futures.always(running.dispatcher().threads.exited, () -> end(null));
      running.beginStop();
    }
  }

  @Override
  public synchronized void cancel() {
    subscriber = null;
    if (subscription != null) {
      subscription.beginStop();
    }
  }

  private CompletionStage<?> emit(M message) {
    Flow.Subscriber<? super Delivery<M>> target;
    synchronized (this) {
      target = subscriber;
      if (target == null || demand == 0) {
        return CompletableFuture.failedFuture(Nack.release());
      }
      if (demand < Long.MAX_VALUE && --demand == 0) {
        followDemand();
      }
    }
    Delivery<M> delivery = new Delivery<>(message);
    RuntimeException thrown = signal(target, each -> each.onNext(delivery));
    if (thrown != null) {
      delivery.nack(thrown);
    }
    return delivery.settled;
  }

  private void followDemand() {
    if (subscription != null) {
      subscription.dispatcher().lineup.setPaused(demand == 0);
    }
  }

  private void end(@Nullable Throwable failure) {
    Flow.Subscriber<? super Delivery<M>> target;
    Throwable cause;
    synchronized (this) {
      target = subscriber;
      subscriber = null;
      cause = badRequest != null ? badRequest : failure;
    }
    if (target != null) {
      signal(target, cause == null ? Flow.Subscriber::onComplete : each -> each.onError(cause));
    }
  }

  /** A subscriber that throws has cancelled (2.13). Returns what it threw. */
  private <S> @Nullable RuntimeException signal(S target, java.util.function.Consumer<S> signal) {
    try {
      signal.accept(target);
      return null;
    } catch (RuntimeException e) {
      Dispatcher.LOG.log(Logger.Level.ERROR, "A Flow.Subscriber threw, and is cancelled.", e);
      cancel();
      return e;
    }
  }
}
