package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.protocol.Limits;

/**
 * How a message is an entry: its key is the first field named {@code key}, its value the first
 * named {@code value}, and its headers are the rest.
 */
public final class MessageFields {
  private static final Name VALUE_FIELD = Name.of("value");
  private static final byte[] KEY = Entry.KEY_FIELD.toByteArray();
  private static final byte[] VALUE = VALUE_FIELD.toByteArray();

  public static final int MAX_FIELD_BYTES = Limits.MAX_MESSAGE_BYTES + KEY.length + VALUE.length;
  public static final int MAX_FIELDS = Limits.MAX_HEADERS + 2;

  private MessageFields() {}

  public static void addKey(EntryBatch batch, byte[] bytes, int offset, int length) {
    batch.addField(KEY, 0, KEY.length, bytes, offset, length);
  }

  public static void addValue(EntryBatch batch, byte[] bytes, int offset, int length) {
    batch.addField(VALUE, 0, VALUE.length, bytes, offset, length);
  }

  public static boolean isKey(byte[] bytes, int offset, int length) {
    return Entry.KEY_FIELD.is(bytes, offset, length);
  }

  public static boolean isValue(byte[] bytes, int offset, int length) {
    return VALUE_FIELD.is(bytes, offset, length);
  }

  /** Holds both ports to one size, so that every entry fits in a gRPC reply. */
  public static void checkSize(long fieldBytes, int fields) {
    if (fieldBytes > MAX_FIELD_BYTES) {
      throw new BrokerException(
          ErrorCode.MESSAGE_TOO_LARGE,
          "A message takes %d bytes, and the most is %d. Split it, or store it elsewhere and send a reference."
              .formatted(fieldBytes, Limits.MAX_MESSAGE_BYTES));
    }
    if (fields > MAX_FIELDS) {
      throw new BrokerException(
          ErrorCode.MESSAGE_TOO_LARGE,
          "A message has %d fields, and the most is a key, a value and %d headers."
              .formatted(fields, Limits.MAX_HEADERS));
    }
  }
}
