package io.sluice.consumer;

/** Receives the counts of a consumer's subscriptions. See {@link MicrometerMetrics}. */
@FunctionalInterface
public interface ConsumerMetrics {
  /** What is counted. */
  enum Count {
    /** Messages that came from the broker, whether or not they reached the handler. */
    RECEIVED,
    /** Messages that the handler has finished with, either way. */
    HANDLED,
    /** The time that those took. */
    HANDLER_NANOS,
    /** Acks that the broker has confirmed. */
    ACKED,
    /** Nacks that cost an attempt. */
    FAILED,
    /** Nacks that cost none. */
    RELEASED,
    /** Nacks that ask for dead letters at once. */
    DEAD_LETTERED,
    /** Times that a subscription lost the broker. */
    DISCONNECTS
  }

  /** Called on the consumer's I/O thread, once for many messages. It must not block. */
  void add(String topic, String group, Count count, long amount);
}
