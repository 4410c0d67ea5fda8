package io.sluice.consumer;

import io.sluice.client.MessageId;
import io.sluice.client.internal.Ids;
import java.time.Duration;
import java.util.Optional;

/**
 * A message that was delivered or set aside, and is not yet acked.
 *
 * @param consumer who holds it; empty if it was given back
 * @param attempt how often it has been delivered
 * @param failures how many of those attempts have failed
 * @param idle the time since it was delivered or extended; empty if it was given back
 * @param dueIn the time until the group may deliver it again; empty if it is held, or if only a
 *     claim can move it
 * @param error why its last attempt failed, while it waits for the next
 * @param held whether it waits behind an earlier message of its key
 */
public record PendingMessage(
    MessageId id,
    Optional<String> consumer,
    long attempt,
    int failures,
    Optional<Duration> idle,
    Optional<Duration> dueIn,
    Optional<String> error,
    boolean held) {

  static PendingMessage fromWire(io.sluice.v1.PendingMessage wire) {
    return new PendingMessage(
        Ids.fromWire(wire.getId()),
        wire.hasConsumer() ? Optional.of(wire.getConsumer()) : Optional.empty(),
        wire.getAttempt(),
        wire.getFailures(),
        wire.hasIdleMs() ? Optional.of(Duration.ofMillis(wire.getIdleMs())) : Optional.empty(),
        wire.hasDueInMs() ? Optional.of(Duration.ofMillis(wire.getDueInMs())) : Optional.empty(),
        Optional.of(wire.getError()).filter(error -> !error.isEmpty()),
        wire.getHeld());
  }
}
