package io.sluice.client.internal;

import static com.google.protobuf.CodedOutputStream.computeUInt32SizeNoTag;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.CodedOutputStream;
import io.sluice.client.Header;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.protocol.Limits;
import io.sluice.protocol.Tags;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One message, for as long as it takes to check it and copy it into a request. */
public final class WireMessage {
  private static final byte[] KEY_NAME = "key".getBytes(US_ASCII);

  private final byte @Nullable [] key;
  private final byte[] value;
  private final List<Header> headers;
  private final byte @Nullable [] dedupId;
  private final long delayMs;
  private final long deliverAtMs;
  private final int bodyBytes;

  public static WireMessage of(byte @Nullable [] key, byte[] value, List<Header> headers) {
    return new WireMessage(key, value, headers, null, 0, 0);
  }

  public static WireMessage of(OutgoingMessage message) {
    return new WireMessage(
        message.key(),
        message.value(),
        message.headers(),
        message.dedupId(),
        message.delay().toMillis(),
        message.deliverAt().map(Instant::toEpochMilli).orElse(0L));
  }

  /** Refuses what the broker would, so that one bad message cannot fail its whole batch. */
  private WireMessage(
      byte @Nullable [] key,
      byte[] value,
      List<Header> headers,
      byte @Nullable [] dedupId,
      long delayMs,
      long deliverAtMs) {
    this.key = key;
    this.value = value;
    this.headers = headers;
    this.dedupId = dedupId;
    this.delayMs = delayMs;
    this.deliverAtMs = deliverAtMs;
    long contentBytes = (key == null ? 0L : key.length) + value.length;
    int encodedBytes = (key == null ? 0 : field(key.length)) + field(value.length);
    for (int i = 0; i < headers.size(); i++) {
      Header header = headers.get(i);
      if (key == null && Arrays.equals(header.nameBytes(), KEY_NAME)) {
        throw new SluiceException(
            Reason.INVALID_REQUEST,
            "A message with no key has a header named 'key', which would read back as its key.");
      }
      contentBytes += (long) header.nameBytes().length + header.value().length;
      encodedBytes += field(bodyBytes(header));
    }
    if (contentBytes > Limits.MAX_MESSAGE_BYTES || headers.size() > Limits.MAX_HEADERS) {
      throw new SluiceException(
          Reason.MESSAGE_TOO_LARGE,
          "The message has %d bytes and %d headers, and the most is %d bytes and %d headers."
              .formatted(
                  contentBytes, headers.size(), Limits.MAX_MESSAGE_BYTES, Limits.MAX_HEADERS));
    }
    this.bodyBytes =
        encodedBytes
            + (dedupId == null ? 0 : field(dedupId.length))
            + number(delayMs)
            + number(deliverAtMs);
  }

  /** Returns the bytes that {@link #writeTo} writes. */
  public int encodedBytes() {
    return field(bodyBytes);
  }

  /** Writes the message as one element of {@code PublishRequest.messages}. */
  public void writeTo(CodedOutputStream out) throws IOException {
    out.write((byte) Tags.PUBLISH_MESSAGE);
    out.writeUInt32NoTag(bodyBytes);
    if (key != null) {
      writeField(out, Tags.KEY, key);
    }
    writeField(out, Tags.VALUE, value);
    for (int i = 0; i < headers.size(); i++) {
      Header header = headers.get(i);
      out.write((byte) Tags.HEADER);
      out.writeUInt32NoTag(bodyBytes(header));
      writeField(out, Tags.HEADER_NAME, header.nameBytes());
      writeField(out, Tags.HEADER_VALUE, header.value());
    }
    if (dedupId != null) {
      writeField(out, Tags.DEDUP_ID, dedupId);
    }
    writeNumber(out, Tags.DELAY, delayMs);
    writeNumber(out, Tags.DELIVER_AT, deliverAtMs);
  }

  private static void writeNumber(CodedOutputStream out, int tag, long value) throws IOException {
    if (value != 0) {
      out.write((byte) tag);
      out.writeUInt64NoTag(value);
    }
  }

  private static void writeField(CodedOutputStream out, int tag, byte[] bytes) throws IOException {
    out.write((byte) tag);
    out.writeByteArrayNoTag(bytes);
  }

  private static int bodyBytes(Header header) {
    return field(header.nameBytes().length) + field(header.value().length);
  }

  private static int number(long value) {
    return value == 0 ? 0 : 1 + CodedOutputStream.computeUInt64SizeNoTag(value);
  }

  private static int field(int length) {
    return 1 + computeUInt32SizeNoTag(length) + length;
  }
}
