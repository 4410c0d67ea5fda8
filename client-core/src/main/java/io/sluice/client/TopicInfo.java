package io.sluice.client;

import io.sluice.v1.Topic;
import java.time.Duration;

/**
 * A topic at one moment.
 *
 * @param messages how many it holds
 * @param memoryBytes the broker's memory that its messages and groups take
 * @param bytes the stored size of its messages, in memory and on disk
 * @param dedupWindow how long it remembers a dedup ID
 * @param delayed how many delayed messages wait to enter it
 * @param published how many have entered it since the broker started. Two readings give a rate
 */
public record TopicInfo(
    String name,
    int partitions,
    long messages,
    int groups,
    long memoryBytes,
    long bytes,
    Retention retention,
    Duration dedupWindow,
    long delayed,
    long published) {

  static TopicInfo fromWire(Topic topic) {
    return new TopicInfo(
        topic.getName(),
        topic.getPartitionsCount(),
        topic.getMessages(),
        topic.getGroups(),
        topic.getMemoryBytes(),
        topic.getBytes(),
        Retention.fromWire(topic.getRetention()),
        Duration.ofSeconds(topic.getDedupWindowSeconds()),
        topic.getDelayed(),
        topic.getPublished());
  }
}
