package io.sluice.bench;

import java.time.Duration;

/**
 * A contender in the cycle benchmark. It supplies the clients and {@link CycleRound} drives them.
 */
interface CycleContender extends Contender {
  /**
   * Creates the topic, connects a producer and starts a group consumer. The consumer passes each
   * value to {@code arrivals} and then acks it. Errors on other threads go to {@code arrivals} too.
   */
  Clients open(int port, String topic, Arrivals arrivals) throws Exception;

  @Override
  default Round prepare(int port, String topic, int messages, int valueBytes) throws Exception {
    return CycleRound.prepare(
        arrivals -> open(port, topic, arrivals), messages, valueBytes, Duration.ofSeconds(30));
  }

  /** A producer and a running consumer. One thread at a time sends; another reads the counts. */
  interface Clients {
    /** Publishes without waiting for the confirmation, but blocks while the producer is full. */
    void send(byte[] value) throws Exception;

    /** Follows the last send, for a producer that would otherwise hold messages back. */
    void flush() throws Exception;

    long confirmedPublishes();

    long confirmedAcks();

    /** Stops both clients and deletes the topic. */
    void closeAndDelete() throws Exception;
  }
}
