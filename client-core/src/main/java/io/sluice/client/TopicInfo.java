package io.sluice.client;

/**
 * A topic at one moment.
 *
 * @param messages how many it holds
 * @param memoryBytes the broker's memory that its messages and groups take
 */
public record TopicInfo(String name, int partitions, long messages, int groups, long memoryBytes) {}
