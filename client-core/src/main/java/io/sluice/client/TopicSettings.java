package io.sluice.client;

import io.sluice.client.internal.Checks;
import io.sluice.protocol.Limits;
import java.time.Duration;

/**
 * What a new topic is like. Begin with {@link #DEFAULT}.
 *
 * @param partitions 1 to 1,024
 * @param dedupWindow how long it remembers a dedup ID: a second to a day, rounded up to seconds
 */
public record TopicSettings(int partitions, Duration dedupWindow, Retention retention) {
  public static final Duration MAX_DEDUP_WINDOW = Duration.ofDays(1);

  /** As a topic that a publish creates: one partition, 100 seconds, and everything kept. */
  public static final TopicSettings DEFAULT =
      new TopicSettings(1, Duration.ofSeconds(100), Retention.KEEP_ALL);

  public TopicSettings {
    Checks.range("The number of partitions", partitions, 1, Limits.MAX_PARTITIONS);
    long ms = Checks.millis("The dedup window", dedupWindow, 1000, MAX_DEDUP_WINDOW.toMillis());
    dedupWindow = Duration.ofSeconds((ms + 999) / 1000);
  }

  public TopicSettings withPartitions(int count) {
    return new TopicSettings(count, dedupWindow, retention);
  }

  public TopicSettings withDedupWindow(Duration window) {
    return new TopicSettings(partitions, window, retention);
  }

  public TopicSettings withRetention(Retention kept) {
    return new TopicSettings(partitions, dedupWindow, kept);
  }

  int dedupWindowSeconds() {
    return (int) dedupWindow.toSeconds();
  }
}
