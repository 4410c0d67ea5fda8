package io.sluice.consumer;

import io.sluice.client.SluiceException;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Failures;
import io.sluice.consumer.ConsumerMetrics.Count;
import java.lang.System.Logger;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs one subscription from start to stop: collects its handlers' results for the broker, gives
 * back what they cannot get to, and drains. Confined to the channel's thread.
 */
final class Dispatcher {
  static final Logger LOG = System.getLogger(Subscription.class.getName());

  /** How soon a result is sent while the handlers are still busy with others. */
  private static final long COLLECT_INTERVAL_MS = 10;

  /** Prefetched messages that have waited this long go back, for other consumers to take. */
  private static final long MAX_QUEUE_NANOS = TimeUnit.SECONDS.toNanos(3);

  private static final long SWEEP_INTERVAL_NANOS = MAX_QUEUE_NANOS / 10;

  final CompletableFuture<@Nullable Void> stopped = new CompletableFuture<>();
  final Lineup lineup;
  final Tally tally;
  final HandlerThreads threads;

  private final Channel channel;
  private final Conversation conversation;
  private Channel.Timer stopTimer = Channel.Timer.NONE;
  private long sweptAtNanos = System.nanoTime();
  private boolean collectScheduled;
  private boolean stopping;
  private boolean ending;
  private @Nullable Throwable failure;
  private @Nullable SluiceException lastLoss;

  Dispatcher(Channel channel, String seat, SubscriptionSettings settings, Work work) {
    this.channel = channel;
    this.lineup = new Lineup(settings.shape(), new Lease(), () -> channel.execute(this::collect));
    this.tally = new Tally(settings.source(), settings.metrics());
    this.threads =
        new HandlerThreads(
            settings.shape().threads(), lineup, work, error -> channel.execute(() -> stop(error)));
    this.conversation = new Conversation(channel, seat, settings, lineup, tally, new Events());
  }

  void start() {
    if (channel.isShutDown()) {
      shutDown();
    } else {
      conversation.start();
    }
  }

  private final class Events implements Conversation.Listener {
    @Override
    public void onReply() {
      lastLoss = null;
      collectSoon();
      endIfDrained();
    }

    @Override
    public void onResultsWanted() {
      collect();
    }

    @Override
    public void onLost(SluiceException loss) {
      if (!Failures.isTemporary(loss)) {
        failure = failure == null ? loss : failure;
        end();
      } else if (lastLoss == null) {
        tally.add(Count.DISCONNECTS, 1);
        LOG.log(Logger.Level.WARNING, "A subscription is reconnecting. " + loss.getMessage());
      }
      lastLoss = loss;
      endIfDrained();
    }
  }

  private void collectSoon() {
    if (!collectScheduled && lineup.load().messages() > 0) {
      collectScheduled = true;
      channel.schedule(
          COLLECT_INTERVAL_MS,
          () -> {
            collectScheduled = false;
            collect();
          });
    }
  }

  private void collect() {
    if (ending || stopped.isDone()) {
      return;
    }
    giveBackHoarded();
    Results results = lineup.collect();
    tally.add(results);
    conversation.report(results);
    collectSoon();
    endIfDrained();
  }

  /** Handlers that have slowed down hold more than they can do, while others may be idle. */
  private void giveBackHoarded() {
    long nowNanos = System.nanoTime();
    if (nowNanos - sweptAtNanos > SWEEP_INTERVAL_NANOS) {
      sweptAtNanos = nowNanos;
      if (lineup.hasQueuedSince(nowNanos - MAX_QUEUE_NANOS)) {
        conversation.startAfresh();
      } else {
        lineup.releaseParkedSince(nowNanos - MAX_QUEUE_NANOS);
      }
    }
  }

  /** Ends once the halted handlers have finished and the broker has confirmed every result. */
  void stop(@Nullable Throwable cause) {
    failure = failure == null ? cause : failure;
    if (!stopping && !stopped.isDone()) {
      stopping = true;
      stopTimer = channel.schedule(channel.deadlineMs(), this::giveUp);
      conversation.takeNoMore();
      collect();
    }
  }

  private void endIfDrained() {
    if (stopping && !ending && lineup.isIdle() && !conversation.hasUnconfirmedResults()) {
      ending = true;
      conversation.finish(this::end);
    }
  }

  /** Ends at once, since the channel is about to go. */
  void shutDown() {
    if (failure == null && !stopping) {
      failure = Failures.closed(false);
    }
    end();
  }

  private void giveUp() {
    if (failure == null && !ending) {
      failure =
          lineup.isIdle()
              ? Failures.timedOut(channel.deadlineMs(), true, lastLoss)
              : new SluiceException(
                  SluiceException.Reason.DEADLINE_EXCEEDED,
                  "A handler was still running %d ms after the subscription was closed."
                      .formatted(channel.deadlineMs()));
    }
    end();
  }

  private void end() {
    ending = true;
    conversation.stop();
    stopTimer.cancel();
    threads.end();
    if (failure == null) {
      stopped.complete(null);
    } else if (stopped.completeExceptionally(failure)) {
      // The broker's refusal says it all, and a handler's error needs its stack.
      Throwable stack = failure instanceof SluiceException ? null : failure;
      LOG.log(Logger.Level.ERROR, "A subscription has stopped: " + failure, stack);
    }
  }
}
