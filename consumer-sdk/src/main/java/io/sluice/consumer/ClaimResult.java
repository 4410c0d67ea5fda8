package io.sluice.consumer;

import java.util.List;

/**
 * The result of claiming several messages.
 *
 * @param messages those that were claimed, each with a new attempt
 * @param outcomes one for each requested ID, in order
 */
public record ClaimResult(List<Message> messages, List<Outcome> outcomes) {}
