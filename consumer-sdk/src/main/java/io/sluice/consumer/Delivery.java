package io.sluice.consumer;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A message from a {@link SubscriptionBuilder#publisher}. Ack or nack it, from any thread: until
 * then it holds up its key, and counts against the concurrency. Only the first call has an effect.
 *
 * @param <M> a {@link Message} or a {@link Decoded} one
 */
public final class Delivery<M> {
  final CompletableFuture<@Nullable Void> settled = new CompletableFuture<>();
  private final M message;

  Delivery(M message) {
    this.message = message;
  }

  public M message() {
    return message;
  }

  public void ack() {
    settled.complete(null);
  }

  /** Has the same effect as a handler that throws the cause, which may be a {@link Nack}. */
  public void nack(Throwable cause) {
    settled.completeExceptionally(cause);
  }
}
