package io.sluice.broker.grpc;

import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.Topic;
import io.sluice.v1.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * A range of a topic, in which partitions follow each other by number. A page of it lies within one
 * partition: the first that holds anything.
 */
final class TopicRange {
  private final Topic topic;
  private final MessageId start;
  private final MessageId end;
  private final int step;
  private final int partition;

  private TopicRange(Topic topic, MessageId start, MessageId end, int step) {
    this.topic = topic;
    this.start = start;
    this.end = end;
    this.step = step;
    Fields.partition(end, topic);
    this.partition = firstFilledFrom(Fields.partition(start, topic));
  }

  static TopicRange forward(Topic topic, MessageId start, MessageId end) {
    return new TopicRange(topic, start, end, 1);
  }

  static TopicRange backward(Topic topic, MessageId start, MessageId end) {
    return new TopicRange(topic, start, end, -1);
  }

  /** Returns the last ID of the last partition. */
  static MessageId endOf(Topic topic) {
    Stream last = topic.partition(topic.partitions() - 1);
    return Fields.messageId(topic.partitions() - 1, last == null ? EntryId.MIN : last.lastId());
  }

  /** Returns -1 if there is none up to the end. */
  private int firstFilledFrom(int from) {
    for (int each = from; (end.getPartition() - each) * step >= 0; each += step) {
      Stream stream = topic.partition(each);
      EntryId top = stream == null ? null : stream.topId();
      if (top != null
          && (step < 0 || each != start.getPartition() || !Fields.entryId(start).isAfter(top))) {
        return each;
      }
    }
    return -1;
  }

  MessageId end() {
    return end;
  }

  int partition() {
    return partition;
  }

  /** Returns null if the range is empty. */
  @Nullable Stream stream() {
    return topic.partition(partition);
  }

  EntryId low() {
    return bound(step > 0 ? start : end, EntryId.MIN);
  }

  EntryId high() {
    return bound(step > 0 ? end : start, EntryId.MAX);
  }

  private EntryId bound(MessageId id, EntryId otherwise) {
    return id.getPartition() == partition ? Fields.entryId(id) : otherwise;
  }

  /** Returns where the next page begins, given the first entry that this one left. */
  @Nullable MessageId next(@Nullable EntryId stoppedAt) {
    if (stoppedAt != null) {
      return Fields.messageId(partition, stoppedAt);
    }
    int following = partition < 0 ? -1 : firstFilledFrom(partition + step);
    return following < 0 ? null : Fields.messageId(following, step > 0 ? EntryId.MIN : EntryId.MAX);
  }
}
