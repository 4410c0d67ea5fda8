package io.sluice.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.topic.Commit;
import io.sluice.broker.topic.MessageBatch;
import io.sluice.broker.topic.MessageFields;
import io.sluice.broker.topic.Topics;

/** Makes batches of messages that have only a value. */
public final class Batches {
  private Batches() {}

  public static EntryBatch of(String... values) {
    EntryBatch batch = new EntryBatch();
    for (String value : values) {
      byte[] bytes = value.getBytes(UTF_8);
      batch.beginEntry();
      MessageFields.addValue(batch, bytes, 0, bytes.length);
      batch.endEntry();
    }
    return batch;
  }

  /** Call this inside an operation. It returns the first ID. */
  public static EntryId publish(Topics topics, Name topic, EntryBatch batch, long nowMs) {
    return publishOnce(topics, Name.EMPTY, topic, 0, batch, nowMs).first();
  }

  public static Commit.Published publishOnce(
      Topics topics, Name producer, Name topic, long sequence, EntryBatch batch, long nowMs) {
    return topics
        .newCommit()
        .publish(new Commit.Output(topic, producer, sequence, new MessageBatch(batch)))
        .apply(nowMs)
        .get(0);
  }
}
