package io.sluice.broker.grpc;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.Commit;
import io.sluice.broker.topic.ErrorCode;
import io.sluice.broker.topic.MessageBatch;
import io.sluice.broker.topic.MessageFields;
import io.sluice.protocol.Limits;
import io.sluice.protocol.Payloads;
import io.sluice.protocol.Tags;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Reads a {@code PublishRequest} straight into an {@link EntryBatch}, with no object per message.
 */
final class PublishDecoder {

  private static final int ABSENT = -1;

  /** Which fields a message has. Most have those of the one before, whose names are then reused. */
  private enum Shape {
    VALUE,
    KEY_AND_VALUE,
    OTHER
  }

  /** The offset and length of each header's name and value, for the message in hand. */
  private final int[] headers = new int[4 * Limits.MAX_HEADERS];

  private Shape shape = Shape.OTHER;

  /** Replaces the batch's entries with the request's messages. */
  Commit.Output decode(ByteBuffer request, EntryBatch batch, long nowMs) throws IOException {
    CodedInputStream in = Payloads.reader(request);
    String topic = "";
    byte[] producer = {};
    long sequence = 0;
    batch.clear();
    shape = Shape.OTHER;
    MessageBatch messages = new MessageBatch(batch);
    for (int tag; (tag = in.readTag()) != 0; ) {
      switch (tag) {
        case Tags.PUBLISH_MESSAGE -> {
          Fields.checkBatchSize(batch.count() + 1L);
          readMessage(in, request.array(), request.arrayOffset(), messages, nowMs);
        }
        case Tags.PUBLISH_TOPIC -> topic = in.readStringRequireUtf8();
        case Tags.PUBLISH_PRODUCER -> producer = in.readByteArray();
        case Tags.PUBLISH_SEQUENCE -> sequence = in.readUInt64();
        default -> skip(in, tag);
      }
    }
    if (batch.count() == 0) {
      throw BrokerException.invalid("The request has no messages.");
    }
    Fields.atMost("The length of producer_id", producer.length, Limits.MAX_PRODUCER_ID_BYTES);
    if ((producer.length == 0) != (sequence == 0)) {
      throw BrokerException.invalid("Set both producer_id and sequence, or neither.");
    }
    return new Commit.Output(
        Fields.topic(topic), Name.copyOf(producer, 0, producer.length), sequence, messages);
  }

  private void readMessage(
      CodedInputStream in, byte[] bytes, int base, MessageBatch messages, long nowMs)
      throws IOException {
    EntryBatch batch = messages.entries();
    int outerLimit = in.pushLimit(in.readRawVarint32());
    int keyOffset = ABSENT;
    int keyLength = 0;
    int valueOffset = 0;
    int valueLength = 0;
    int headersEnd = 0;
    Name dedupId = Name.EMPTY;
    long delayMs = 0;
    long deliverAtMs = 0;
    // Protobuf allows the fields in any order, and the entry needs the key and value first.
    for (int tag; (tag = in.readTag()) != 0; ) {
      switch (tag) {
        case Tags.VALUE -> {
          valueLength = skipSized(in);
          valueOffset = base + in.getTotalBytesRead() - valueLength;
        }
        case Tags.KEY -> {
          keyLength = skipSized(in);
          keyOffset = base + in.getTotalBytesRead() - keyLength;
        }
        case Tags.HEADER -> {
          readHeader(in, base, headersEnd);
          headersEnd += 4;
        }
        case Tags.DEDUP_ID -> {
          int length =
              Fields.atMost("The length of dedup_id", skipSized(in), Limits.MAX_DEDUP_ID_BYTES);
          dedupId = Name.copyOf(bytes, base + in.getTotalBytesRead() - length, length);
        }
        case Tags.DELAY -> delayMs = in.readUInt64();
        case Tags.DELIVER_AT -> deliverAtMs = in.readUInt64();
        default -> skip(in, tag);
      }
    }
    in.popLimit(outerLimit);

    batch.beginEntry();
    Shape previous = shape;
    shape = headersEnd > 0 ? Shape.OTHER : keyOffset == ABSENT ? Shape.VALUE : Shape.KEY_AND_VALUE;
    if (shape == previous && shape != Shape.OTHER) {
      if (keyOffset != ABSENT) {
        batch.addValue(bytes, keyOffset, keyLength);
      }
      batch.addValue(bytes, valueOffset, valueLength);
      batch.endLikePrevious();
    } else {
      if (keyOffset != ABSENT) {
        MessageFields.addKey(batch, bytes, keyOffset, keyLength);
      }
      MessageFields.addValue(batch, bytes, valueOffset, valueLength);
      addHeaders(bytes, headersEnd, keyOffset != ABSENT, batch);
      batch.endEntry();
    }
    if (dedupId.length() > 0 || delayMs != 0 || deliverAtMs != 0) {
      messages.setExtras(new MessageBatch.Extras(dedupId, dueAtMs(delayMs, deliverAtMs, nowMs)));
    }
  }

  private void addHeaders(byte[] bytes, int headersEnd, boolean hasKey, EntryBatch batch) {
    for (int i = 0; i < headersEnd; i += 4) {
      if (!hasKey && MessageFields.isKey(bytes, headers[i], headers[i + 1])) {
        throw BrokerException.invalid(
            "A message with no key has a header named 'key', which would read back as its key. Rename the header.");
      }
      batch.addField(bytes, headers[i], headers[i + 1], bytes, headers[i + 2], headers[i + 3]);
    }
  }

  private static long dueAtMs(long delayMs, long deliverAtMs, long nowMs) {
    if (Long.compareUnsigned(delayMs, Limits.MAX_PUBLISH_DELAY_MS) > 0
        || Long.compareUnsigned(deliverAtMs, nowMs + Limits.MAX_PUBLISH_DELAY_MS) > 0) {
      throw BrokerException.invalid(
          "A message may be delayed by at most 366 days. Both delay_ms and deliver_at_ms are in milliseconds.");
    }
    return Math.max(nowMs + delayMs, deliverAtMs);
  }

  private void readHeader(CodedInputStream in, int base, int slot) throws IOException {
    if (slot == headers.length) {
      throw new BrokerException(
          ErrorCode.MESSAGE_TOO_LARGE,
          "A message has more than %d headers.".formatted(Limits.MAX_HEADERS));
    }
    int outerLimit = in.pushLimit(in.readRawVarint32());
    Arrays.fill(headers, slot, slot + 4, 0);
    for (int tag; (tag = in.readTag()) != 0; ) {
      if (tag == Tags.HEADER_NAME || tag == Tags.HEADER_VALUE) {
        int part = tag == Tags.HEADER_NAME ? slot : slot + 2;
        headers[part + 1] = skipSized(in);
        headers[part] = base + in.getTotalBytesRead() - headers[part + 1];
      } else {
        skip(in, tag);
      }
    }
    in.popLimit(outerLimit);
  }

  static int skipSized(CodedInputStream in) throws IOException {
    int length = in.readRawVarint32();
    in.skipRawBytes(length);
    return length;
  }

  static void skip(CodedInputStream in, int tag) throws IOException {
    if (!in.skipField(tag)) {
      throw new InvalidProtocolBufferException("a group ends that never began");
    }
  }
}
