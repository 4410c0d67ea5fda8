package io.sluice.client.internal;

import static com.google.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;

import com.google.protobuf.CodedInputStream;
import io.sluice.client.MessageId;
import io.sluice.client.SendResult;
import io.sluice.client.SluiceException;
import io.sluice.protocol.Tags;
import io.sluice.v1.IdRange;
import io.sluice.v1.PublishResponse;
import io.sluice.v1.Refusal;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A {@code PublishResponse}, which hands out its IDs in order. On a partitioned topic nearly every
 * message has a range of its own, so ranges are read into one array and not into objects.
 */
public final class PublishReply {
  private static final int RANGE_TAG =
      (PublishResponse.IDS_FIELD_NUMBER << 3) | WIRETYPE_LENGTH_DELIMITED;
  private static final int REFUSAL_TAG =
      (PublishResponse.REFUSAL_FIELD_NUMBER << 3) | WIRETYPE_LENGTH_DELIMITED;
  private static final int FIRST_TAG =
      (IdRange.FIRST_FIELD_NUMBER << 3) | WIRETYPE_LENGTH_DELIMITED;
  private static final int COUNT_TAG = (IdRange.COUNT_FIELD_NUMBER << 3) | WIRETYPE_VARINT;
  private static final int DUPLICATE_TAG = (IdRange.DUPLICATE_FIELD_NUMBER << 3) | WIRETYPE_VARINT;
  private static final int DELAYED_TAG = (IdRange.DELAYED_FIELD_NUMBER << 3) | WIRETYPE_VARINT;

  // Where a range's parts stand among its slots.
  private static final int PARTITION = 0;
  private static final int MS = 1;
  private static final int SEQ = 2;
  private static final int COUNT = 3;
  private static final int DUPLICATE = 4;
  private static final int DELAYED = 5;
  private static final int SLOTS = 6;

  private long[] ranges = new long[SLOTS];
  private int end;
  private long ids;
  private long duplicates;
  private @Nullable Refusal refusal;
  private int range;
  private long offset;

  /** Reads up to the stream's limit. */
  public PublishReply(CodedInputStream in) throws IOException {
    for (int tag; (tag = in.readTag()) != 0; ) {
      switch (tag) {
        case RANGE_TAG -> readRange(in);
        case REFUSAL_TAG -> refusal = Refusal.parseFrom(in.readBytes());
        default -> in.skipField(tag);
      }
    }
  }

  private void readRange(CodedInputStream in) throws IOException {
    if (end == ranges.length) {
      ranges = Arrays.copyOf(ranges, 4 * end);
    }
    int outerLimit = in.pushLimit(in.readRawVarint32());
    for (int tag; (tag = in.readTag()) != 0; ) {
      switch (tag) {
        case FIRST_TAG -> readFirst(in);
        case COUNT_TAG -> ranges[end + COUNT] = Integer.toUnsignedLong(in.readUInt32());
        case DUPLICATE_TAG -> ranges[end + DUPLICATE] = in.readUInt64();
        case DELAYED_TAG -> ranges[end + DELAYED] = in.readUInt64();
        default -> in.skipField(tag);
      }
    }
    in.popLimit(outerLimit);
    ids += ranges[end + COUNT];
    if (ranges[end + DUPLICATE] != 0) {
      duplicates += ranges[end + COUNT];
    }
    end += SLOTS;
  }

  private void readFirst(CodedInputStream in) throws IOException {
    int outerLimit = in.pushLimit(in.readRawVarint32());
    for (int tag; (tag = in.readTag()) != 0; ) {
      switch (tag) {
        case Tags.ID_PARTITION -> ranges[end + PARTITION] = in.readUInt32();
        case Tags.ID_MS -> ranges[end + MS] = in.readUInt64();
        case Tags.ID_SEQ -> ranges[end + SEQ] = in.readUInt64();
        default -> in.skipField(tag);
      }
    }
    in.popLimit(outerLimit);
  }

  public @Nullable SluiceException refusal() {
    return refusal == null
        ? null
        : Failures.refusal(refusal.getReason().name(), refusal.getMessage());
  }

  /** Returns how many IDs it has, which is how often a {@code next} method may be called. */
  public long ids() {
    return ids;
  }

  /** Returns how many messages were not stored, because their dedup IDs were known. */
  public long duplicates() {
    return duplicates;
  }

  public MessageId nextId() {
    while (offset == ranges[range + COUNT]) {
      range += SLOTS;
      offset = 0;
    }
    return new MessageId(
        (int) ranges[range + PARTITION], ranges[range + MS], ranges[range + SEQ] + offset++);
  }

  public SendResult nextResult() {
    MessageId id = nextId();
    return new SendResult(id, ranges[range + DUPLICATE] != 0, ranges[range + DELAYED] != 0);
  }
}
