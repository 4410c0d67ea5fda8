package io.sluice.consumer;

import io.sluice.client.MessageId;
import java.util.List;
import java.util.Optional;

/**
 * Part of a listing in ID order, one partition after another.
 *
 * @param next where the next page starts; empty on the last
 */
public record Page<T>(List<T> items, Optional<MessageId> next) {}
