package io.sluice.consumer;

/**
 * What one subscription was asked to do.
 *
 * @param ackDeadlineMs 0 for the group's
 */
record SubscriptionSettings(
    Source source,
    int ackDeadlineMs,
    long maxExtensionNanos,
    int maxPrefetch,
    Shape shape,
    ConsumerMetrics metrics) {}
