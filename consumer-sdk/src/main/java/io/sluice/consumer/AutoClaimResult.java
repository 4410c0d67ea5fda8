package io.sluice.consumer;

import io.sluice.client.MessageId;
import java.util.List;
import java.util.Optional;

/**
 * The result of one sweep for idle messages.
 *
 * @param messages those that were claimed, each with a new attempt
 * @param deleted those that have been deleted from the topic, and are no longer pending
 * @param next where to carry on; empty when the sweep reached the end
 */
public record AutoClaimResult(
    List<Message> messages, List<MessageId> deleted, Optional<MessageId> next) {}
