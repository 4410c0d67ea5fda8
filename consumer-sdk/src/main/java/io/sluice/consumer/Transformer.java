package io.sluice.consumer;

import io.sluice.client.OutgoingMessage;
import java.util.List;

/**
 * Turns a message into others. It runs off the event loop, and may block.
 *
 * @param <M> a {@link Message} or a {@link Decoded} one
 */
@FunctionalInterface
public interface Transformer<M> {
  /**
   * Returns the outputs, which are published in the same atomic step as the message is acked. It
   * may run more than once for a message, but only one run's outputs are stored. Throwing is as in
   * {@link MessageHandler}.
   */
  List<OutgoingMessage> transform(M message) throws Exception;
}
