package io.sluice.broker.topic;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.protocol.Limits;

/**
 * How a message is an entry: its key is the first field named {@code key}, its value the first
 * named {@code value}, and its headers are the rest.
 */
public final class MessageFields {
  static final Name KEY_NAME = Name.of("key");

  private static final byte[] KEY = KEY_NAME.toByteArray();
  private static final byte[] VALUE = "value".getBytes(US_ASCII);

  private MessageFields() {}

  public static void addKey(EntryBatch batch, byte[] bytes, int offset, int length) {
    batch.addField(KEY, 0, KEY.length, bytes, offset, length);
  }

  public static void addValue(EntryBatch batch, byte[] bytes, int offset, int length) {
    batch.addField(VALUE, 0, VALUE.length, bytes, offset, length);
  }

  public static boolean isKey(byte[] bytes, int offset, int length) {
    return matches(KEY, bytes, offset, length);
  }

  public static boolean isValue(byte[] bytes, int offset, int length) {
    return matches(VALUE, bytes, offset, length);
  }

  private static boolean matches(byte[] name, byte[] bytes, int offset, int length) {
    if (length != name.length) {
      return false;
    }
    for (int i = 0; i < name.length; i++) {
      if (bytes[offset + i] != name[i]) {
        return false;
      }
    }
    return true;
  }

  /** Holds both ports to one size, so that every entry fits in a gRPC reply. */
  public static void checkSize(long fieldBytes, int fields) {
    if (fieldBytes > Limits.MAX_MESSAGE_BYTES + KEY.length + VALUE.length) {
      throw new BrokerException(
          ErrorCode.MESSAGE_TOO_LARGE,
          "A message takes %d bytes, and the most is %d. Split it, or store it elsewhere and send a reference."
              .formatted(fieldBytes, Limits.MAX_MESSAGE_BYTES));
    }
    if (fields > Limits.MAX_HEADERS + 2) {
      throw new BrokerException(
          ErrorCode.MESSAGE_TOO_LARGE,
          "A message has %d fields, and the most is a key, a value and %d headers."
              .formatted(fields, Limits.MAX_HEADERS));
    }
  }
}
