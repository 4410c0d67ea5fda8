package io.sluice.consumer;

/** Processes the messages of a subscription, one at a time. It may block. */
@FunctionalInterface
public interface MessageHandler {
  /**
   * Returning acks the message. Throwing nacks it: the group delivers it again after 1 second, and
   * after twice as long each further time, up to 5 minutes.
   */
  void handle(Message message) throws Exception;
}
