package io.sluice.consumer;

import io.sluice.client.SluiceException;
import io.sluice.client.internal.Channel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * A handler that is receiving a group's messages. It reconnects by itself, for as long as it takes.
 * It stops when it is closed, when its topic or group is deleted, or when the handler throws an
 * {@link Error}.
 */
public final class Subscription implements AutoCloseable {
  private final Channel channel;
  private final Dispatcher dispatcher;

  Subscription(Channel channel, Dispatcher dispatcher) {
    this.channel = channel;
    this.dispatcher = dispatcher;
  }

  /** Returns how many of its acks the broker has confirmed as on disk. */
  public long acknowledged() {
    return dispatcher.tally.acked();
  }

  /** Returns a future that completes when it has stopped, with the failure if one stopped it. */
  public CompletableFuture<Void> stopped() {
    return dispatcher.stopped.copy();
  }

  /**
   * Waits until it has stopped.
   *
   * @throws SluiceException if a failure stopped it
   */
  public void awaitStop() throws InterruptedException {
    try {
      dispatcher.stopped.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof SluiceException failure) {
        throw failure;
      }
      throw new SluiceException(
          SluiceException.Reason.OTHER, false, "The handler threw an error.", e.getCause());
    }
  }

  /**
   * Lets the running messages finish, has their results confirmed, and gives the prefetched ones
   * back to the group. It waits for that until the deadline, and then interrupts the handlers. It
   * does not wait when called from a handler or an event loop.
   */
  @Override
  public void close() {
    beginStop();
    CompletableFuture<Void> stopping = stopped().exceptionally(failure -> null);
    if (!HandlerThreads.isCurrent()) {
      Channel.await(stopping);
    }
  }

  void beginStop() {
    dispatcher.lineup.halt();
    channel.execute(() -> dispatcher.stop(null));
  }

  Dispatcher dispatcher() {
    return dispatcher;
  }

  void shutDown() {
    dispatcher.shutDown();
  }
}
