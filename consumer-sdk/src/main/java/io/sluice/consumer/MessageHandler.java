package io.sluice.consumer;

/**
 * Processes a subscription's messages. It runs off the event loop, and may block.
 *
 * @param <M> a {@link Message}, a {@link Decoded} one, or a list of either
 */
@FunctionalInterface
public interface MessageHandler<M> {
  /**
   * Returning acks the message. Throwing has it delivered again after the group's backoff, and in
   * the end moved to dead letters. Throw a {@link Nack} to ask for something else.
   */
  void handle(M message) throws Exception;
}
