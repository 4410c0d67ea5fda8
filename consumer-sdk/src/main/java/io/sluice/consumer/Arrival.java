package io.sluice.consumer;

/**
 * What the messages of one reply share.
 *
 * @param nanos when the reply came, by {@link System#nanoTime}; rises strictly in a subscription
 */
record Arrival(Source source, long nanos) {}
