package io.sluice.consumer;

import io.sluice.client.MessageId;
import io.sluice.client.internal.Ids;
import java.time.Duration;
import java.util.Optional;

/**
 * A message that was delivered and is not yet acked.
 *
 * @param consumer who holds it; empty if it was given back
 * @param attempt how often it has been delivered
 * @param idle the time since it was delivered or extended; empty if it was given back
 * @param dueIn the time until the group may deliver it again; empty if a Redis client holds it
 */
public record PendingMessage(
    MessageId id,
    Optional<String> consumer,
    long attempt,
    Optional<Duration> idle,
    Optional<Duration> dueIn) {

  static PendingMessage fromWire(io.sluice.v1.PendingMessage wire) {
    return new PendingMessage(
        Ids.fromWire(wire.getId()),
        wire.hasConsumer() ? Optional.of(wire.getConsumer()) : Optional.empty(),
        wire.getAttempt(),
        wire.hasIdleMs() ? Optional.of(Duration.ofMillis(wire.getIdleMs())) : Optional.empty(),
        wire.hasDueInMs() ? Optional.of(Duration.ofMillis(wire.getDueInMs())) : Optional.empty());
  }
}
