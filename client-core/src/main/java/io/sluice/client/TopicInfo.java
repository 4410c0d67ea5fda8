package io.sluice.client;

/**
 * A topic at one moment.
 *
 * @param messages how many it holds
 * @param memoryBytes the broker's memory that its messages and groups take
 * @param bytes the stored size of its messages, in memory and on disk
 */
public record TopicInfo(
    String name,
    int partitions,
    long messages,
    int groups,
    long memoryBytes,
    long bytes,
    Retention retention) {}
