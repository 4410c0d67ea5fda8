package io.sluice.broker.grpc;

import com.google.protobuf.ByteString;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.Topic;
import io.sluice.protocol.Http2;
import io.sluice.protocol.Limits;
import io.sluice.v1.MessageId;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks the fields that many requests share, and converts them to the engine's types and back. */
final class Fields {
  private Fields() {}

  /** Reads the metadata that names a database, of which there may be none. */
  static int database(@Nullable String value) {
    if (value == null) {
      return 0;
    }
    return IntStream.range(0, Limits.DATABASES)
        .filter(database -> value.equals(Integer.toString(database)))
        .findFirst()
        .orElseThrow(
            () ->
                BrokerException.invalid(
                    "The metadata '%s' must be a number from 0 to %d."
                        .formatted(Http2.DATABASE_HEADER, Limits.DATABASES - 1)));
  }

  static Name topic(String value) {
    return name("topic", value);
  }

  static Name group(String value) {
    return name("group", value);
  }

  static Name consumer(String value) {
    return name("consumer", value);
  }

  private static Name name(String field, String value) {
    Name name = Name.of(value);
    if (name.length() == 0 || name.length() > Limits.MAX_NAME_BYTES) {
      throw BrokerException.invalid(
          "The %s name must be 1 to %d bytes, and is %d."
              .formatted(field, Limits.MAX_NAME_BYTES, name.length()));
    }
    return name;
  }

  static int maxMessages(int value) {
    return orDefault("max_messages", value, Limits.DEFAULT_COUNT, Limits.MAX_BATCH_MESSAGES);
  }

  static int pageSize(String field, int value) {
    return orDefault(field, value, Limits.DEFAULT_COUNT, Limits.MAX_PAGE_ITEMS);
  }

  /** Leaves 0, which means the group's. */
  static int ackDeadlineMs(int value) {
    return atMost("ack_deadline_ms", value, Limits.MAX_DELAY_MS);
  }

  static long minIdleMs(long unsigned) {
    return unsigned < 0 ? Long.MAX_VALUE : unsigned;
  }

  private static int orDefault(String field, int unsigned, int fallback, int max) {
    return unsigned == 0 ? fallback : atMost(field, unsigned, max);
  }

  static int atMost(String field, int unsigned, int max) {
    if (Integer.compareUnsigned(unsigned, max) > 0) {
      throw BrokerException.invalid(
          "%s is %s, and the most is %d."
              .formatted(field, Integer.toUnsignedString(unsigned), max));
    }
    return unsigned;
  }

  static void checkBatchSize(long messages) {
    if (messages > Limits.MAX_BATCH_MESSAGES) {
      throw BrokerException.invalid(
          "A request may name at most %d messages. Split it.".formatted(Limits.MAX_BATCH_MESSAGES));
    }
  }

  /** Returns the partition of an ID that marks a place in a topic. */
  static int partition(MessageId id, Topic topic) {
    if (Integer.compareUnsigned(id.getPartition(), topic.partitions()) >= 0) {
      throw BrokerException.invalid(
          "Topic '%s' has no partition %s. Its last is %d."
              .formatted(
                  topic.name(),
                  Integer.toUnsignedString(id.getPartition()),
                  topic.partitions() - 1));
    }
    return id.getPartition();
  }

  static EntryId entryId(MessageId id) {
    return new EntryId(id.getMs(), id.getSeq());
  }

  static MessageId messageId(int partition, EntryId id) {
    return MessageId.newBuilder().setPartition(partition).setMs(id.ms()).setSeq(id.seq()).build();
  }

  static Name name(ByteString bytes) {
    return Name.copyOf(bytes.toByteArray(), 0, bytes.size());
  }

  static ByteString bytes(Name name) {
    return ByteString.copyFrom(name.toByteArray());
  }
}
