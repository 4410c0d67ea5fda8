package io.sluice.client.internal;

import com.google.protobuf.ByteString;
import io.sluice.client.MessageId;
import java.util.UUID;

/** Makes IDs, and converts them to and from their generated form. */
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

  public static ByteString newProducerId() {
    return ByteString.copyFromUtf8(UUID.randomUUID().toString());
  }
}
