package io.sluice.broker.grpc;

import com.google.protobuf.ByteString;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import io.sluice.broker.topic.Topics;
import io.sluice.protocol.Limits;
import org.jspecify.annotations.Nullable;

/** The only way from an import's request to a stream, which keeps it off the broker's own data. */
final class Copies {
  private static final String SEALED = " (sealed)";

  private Copies() {}

  /** Returns the copy, or null if its name is free. */
  static @Nullable Stream find(Topics topics, ByteString topic, String origin) {
    Name key = name("topic", topic);
    Name wanted = origin(origin);
    Stream stream = topics.keyspace().get(key);
    if (stream == null) {
      if (topics.topic(key).exists() || topics.isPartition(key)) {
        throw conflict("The name '%s' belongs to a topic with partitions.".formatted(key));
      }
    } else if (stream.origin().length() == 0) {
      throw conflict(
          "Topic '%s' was not made by an import, or has been used or changed since. It stays as it is."
              .formatted(key));
    } else if (!stream.origin().equals(wanted) && !isSealed(stream, origin)) {
      throw conflict(
          "Topic '%s' is a copy from %s, not %s. It stays as it is."
              .formatted(key, stream.origin(), wanted));
    }
    return stream;
  }

  static Stream get(Topics topics, ByteString topic, String origin) {
    Stream stream = find(topics, topic, origin);
    if (stream == null) {
      throw Topics.noTopic(Fields.name(topic));
    }
    return stream;
  }

  /** A seal is a mark that no request can name as its origin. */
  static Name seal(String origin) {
    return Fields.name(ByteString.copyFromUtf8(origin + SEALED));
  }

  static void requireUnsealed(Stream copy, String origin) {
    if (isSealed(copy, origin)) {
      throw conflict(
          "Topic '%s' was sealed by a final import. It stays as it is.".formatted(copy.key()));
    }
  }

  private static boolean isSealed(Stream copy, String origin) {
    return copy.origin().equals(seal(origin));
  }

  static Group group(Stream copy, ByteString bytes) {
    Name name = name("group", bytes);
    Group group = copy.group(name);
    if (group == null) {
      throw Topics.noGroup(copy.key(), name);
    }
    return group;
  }

  static Name origin(String origin) {
    if (origin.isEmpty()) {
      throw BrokerException.invalid("The request names no origin.");
    }
    if (origin.endsWith(SEALED)) {
      throw BrokerException.invalid("An origin cannot end in '" + SEALED + "'.");
    }
    return name("origin", ByteString.copyFromUtf8(origin));
  }

  /** As in Redis, a name may be empty. */
  static Name name(String field, ByteString bytes) {
    Fields.atMost("The size of the " + field + " name", bytes.size(), Limits.MAX_NAME_BYTES);
    return Fields.name(bytes);
  }

  private static BrokerException conflict(String problem) {
    return new BrokerException(ErrorCode.CONFLICT, problem);
  }
}
