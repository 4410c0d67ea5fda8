package io.sluice.client.internal;

import com.google.protobuf.ByteString;
import io.sluice.client.MessageId;
import io.sluice.client.SendResult;
import io.sluice.v1.IdRange;
import java.util.List;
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

  /** Returns the ID that is {@code offset} places into a range. */
  public static MessageId at(IdRange range, int offset) {
    io.sluice.v1.MessageId first = range.getFirst();
    return new MessageId(first.getPartition(), first.getMs(), first.getSeq() + offset);
  }

  public static SendResult resultAt(IdRange range, int offset) {
    return new SendResult(at(range, offset), range.getDuplicate(), range.getDelayed());
  }

  public static long count(List<IdRange> ranges) {
    long count = 0;
    for (int i = 0; i < ranges.size(); i++) {
      count += Integer.toUnsignedLong(ranges.get(i).getCount());
    }
    return count;
  }

  public static ByteString newProducerId() {
    return ByteString.copyFromUtf8(UUID.randomUUID().toString());
  }
}
