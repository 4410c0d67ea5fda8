package io.sluice.consumer;

import io.sluice.client.Header;
import io.sluice.v1.Policy;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the key by which a group orders a message, just as the broker does. */
final class Ordering {
  static final Ordering NONE = new Ordering(message -> null);

  private final Function<Message, byte @Nullable []> field;

  private Ordering(Function<Message, byte @Nullable []> field) {
    this.field = field;
  }

  static Ordering of(Policy policy) {
    if (!policy.getOrdered()) {
      return NONE;
    }
    byte[] name = policy.getKeyField().toByteArray();
    return new Ordering(
        switch (policy.getKeyField().toStringUtf8()) {
          case "key" -> Message::key;
          case "value" -> Message::valueField;
          default -> message -> header(message, name);
        });
  }

  boolean hasKey(Message message) {
    return field.apply(message) != null;
  }

  /** Returns null for a message that is in no order. */
  @Nullable Key keyOf(Message message) {
    byte[] bytes = field.apply(message);
    return bytes == null ? null : new Key(message.id().partition(), bytes);
  }

  private static byte @Nullable [] header(Message message, byte[] name) {
    for (Header header : message.headers()) {
      if (Arrays.equals(header.nameBytes(), name)) {
        return header.value();
      }
    }
    return null;
  }
}
