package io.sluice.broker.grpc;

import com.google.protobuf.MessageLite;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Varints;
import io.sluice.broker.delivery.MessageSink;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.topic.MessageFields;
import io.sluice.protocol.Limits;
import io.sluice.protocol.Tags;
import org.jspecify.annotations.Nullable;

/**
 * Writes entries straight into a reply as {@code StoredMessage}s, with no object per message. The
 * port has one, which builds one reply at a time.
 */
final class MessageEncoder implements MessageSink {
  /** Holds the largest message, and leaves room under gRPC's limit for a reply's other fields. */
  static final int MAX_BYTES = Limits.MAX_RPC_BYTES - (512 << 10);

  // With values of this size, a message's own size most likely takes two bytes.
  private static final int WIDE_FROM_BYTES = 108;
  private static final int WIDE_UP_TO_BYTES = 16_000;

  private final ByteWriter out = new ByteWriter(4096);
  private final ByteWriter msField = new ByteWriter(32);
  private long encodedMs;
  private int partition;
  private int maxMessages;
  private int maxBytes;
  private int count;
  private @Nullable EntryId declined;

  /** Starts a reply. Its first message may be over {@code newMaxBytes}. */
  MessageEncoder begin(int newMaxMessages, int newMaxBytes) {
    out.truncate(0);
    maxMessages = newMaxMessages;
    maxBytes = newMaxBytes;
    count = 0;
    declined = null;
    enterPartition(0);
    return this;
  }

  @Override
  public void enterPartition(int newPartition) {
    partition = newPartition;
    msField.truncate(0);
  }

  int count() {
    return count;
  }

  int bytes() {
    return out.length();
  }

  /** Returns the first entry that did not fit. */
  @Nullable EntryId declined() {
    return declined;
  }

  @Override
  public int room() {
    return declined == null ? maxMessages - count : 0;
  }

  @Override
  public long maxBytes() {
    return maxBytes;
  }

  @Override
  public boolean visit(Entry entry, long deliveryCount) {
    return visit(entry, deliveryCount, 0);
  }

  @Override
  public boolean visit(Entry entry, long deliveryCount, int failures) {
    int before = out.length();
    if (count < maxMessages) {
      write(entry, deliveryCount, failures);
      if (count == 0 || out.length() <= maxBytes) {
        count++;
        return true;
      }
    }
    out.truncate(before);
    declined = entry.id();
    return false;
  }

  /** Returns the reply. Protobuf merges concatenated messages, so the other fields just follow. */
  byte[] finish(MessageLite otherFields) {
    out.writeBytes(otherFields.toByteArray());
    return out.toByteArray();
  }

  private void write(Entry entry, long deliveryCount, int failures) {
    out.writeByte(Tags.REPLY_MESSAGE);
    boolean wide = entry.valueBytes() >= WIDE_FROM_BYTES && entry.valueBytes() < WIDE_UP_TO_BYTES;
    int message = wide ? out.beginWideSized() : out.beginSized();
    byte[] bytes = entry.bytes();
    boolean hasKey = false;
    boolean hasValue = false;
    while (entry.nextField()) {
      if (!hasValue && MessageFields.isValue(bytes, entry.nameOffset(), entry.nameLength())) {
        hasValue = true;
        writeValue(Tags.VALUE, entry);
      } else if (!hasKey && MessageFields.isKey(bytes, entry.nameOffset(), entry.nameLength())) {
        hasKey = true;
        writeValue(Tags.KEY, entry);
      } else {
        out.writeByte(Tags.HEADER);
        int header = out.beginSized();
        out.writeByte(Tags.HEADER_NAME);
        out.writeSized(bytes, entry.nameOffset(), entry.nameLength());
        writeValue(Tags.HEADER_VALUE, entry);
        out.endSized(header);
      }
    }
    writeIdAndAttempt(entry.ms(), entry.seq(), deliveryCount);
    if (failures > 0) {
      out.writeByte(Tags.FAILURES);
      out.writeVarint(failures);
    }
    if (wide) {
      out.endWideSized(message);
    } else {
      out.endSized(message);
    }
  }

  private void writeIdAndAttempt(long ms, long seq, long attempt) {
    // A batch shares its partition and its millisecond, which is the longest number in a message.
    if (ms != encodedMs || msField.length() == 0) {
      encodedMs = ms;
      msField.truncate(0);
      msField.writeByte(Tags.ID_MS);
      msField.writeVarint(ms);
      if (partition > 0) {
        msField.writeByte(Tags.ID_PARTITION);
        msField.writeVarint(partition);
      }
    }
    int idBytes = msField.length() + 1 + Varints.size(seq);
    int at = out.advance(2 + idBytes + 1 + Varints.size(attempt));
    byte[] bytes = out.array();
    bytes[at++] = Tags.ID;
    bytes[at++] = (byte) idBytes;
    System.arraycopy(msField.array(), 0, bytes, at, msField.length());
    at += msField.length();
    bytes[at] = Tags.ID_SEQ;
    at = Varints.put(bytes, at + 1, seq);
    bytes[at] = Tags.ATTEMPT;
    Varints.put(bytes, at + 1, attempt);
  }

  private void writeValue(int tag, Entry entry) {
    out.writeByte(tag);
    out.writeSized(entry.bytes(), entry.valueOffset(), entry.valueLength());
  }
}
