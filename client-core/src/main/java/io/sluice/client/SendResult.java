package io.sluice.client;

/**
 * What the broker did with a message.
 *
 * @param id where the message stands in its topic, or in {@code TOPIC.delayed} if it is delayed
 * @param duplicate the topic already had a message with this dedup ID, so this one was not stored.
 *     The ID is the earlier message's
 * @param delayed the message waits for its time, and gets a new ID when it enters its topic
 */
public record SendResult(MessageId id, boolean duplicate, boolean delayed) {}
