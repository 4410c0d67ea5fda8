package io.sluice.client.internal;

import io.sluice.client.MessageId;

/** Converts IDs to and from their generated form. */
public final class Ids {
  private Ids() {}

  public static io.sluice.v1.MessageId toWire(MessageId id) {
    return io.sluice.v1.MessageId.newBuilder()
        .setPartition(id.partition())
        .setMs(id.ms())
        .setSeq(id.seq())
        .build();
  }

  public static MessageId fromWire(io.sluice.v1.MessageId id) {
    return new MessageId(id.getPartition(), id.getMs(), id.getSeq());
  }
}
