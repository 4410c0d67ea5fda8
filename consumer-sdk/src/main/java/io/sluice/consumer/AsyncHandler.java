package io.sluice.consumer;

import java.util.concurrent.CompletionStage;

/**
 * Starts the work on a subscription's messages. One thread makes all the calls, so do not block.
 *
 * @param <M> a {@link Message} or a {@link Decoded} one
 */
@FunctionalInterface
public interface AsyncHandler<M> {
  /** The message is acked when the stage completes. A failure is as in {@link MessageHandler}. */
  CompletionStage<?> handle(M message) throws Exception;
}
