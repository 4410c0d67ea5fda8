package io.sluice.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.topic.MessageFields;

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
}
