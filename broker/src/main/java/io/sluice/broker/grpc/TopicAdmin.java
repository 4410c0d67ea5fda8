package io.sluice.broker.grpc;

import com.google.protobuf.ByteString;
import io.sluice.broker.access.Access;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.IdempotentIds;
import io.sluice.broker.stream.Retention;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.Topic;
import io.sluice.broker.topic.Topics;
import io.sluice.broker.user.Right;
import io.sluice.protocol.Limits;
import io.sluice.v1.CreateTopicRequest;
import io.sluice.v1.DeleteTopicRequest;
import io.sluice.v1.DeleteTopicResponse;
import io.sluice.v1.DescribeTopicRequest;
import io.sluice.v1.ListTopicsRequest;
import io.sluice.v1.ListTopicsResponse;
import io.sluice.v1.Partition;
import io.sluice.v1.SetRetentionRequest;
import io.sluice.v1.UpdateTopicRequest;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The admin methods that are about topics. */
final class TopicAdmin {
  private final Engine engine;

  TopicAdmin(Engine engine) {
    this.engine = engine;
  }

  io.sluice.v1.Topic create(Topics topics, CreateTopicRequest request) {
    Retention retention = Retentions.fromWire(request.getRetention());
    int windowSeconds = windowSeconds(request.getDedupWindowSeconds());
    Topic topic =
        topics.create(
            Fields.topic(request.getTopic()), Math.max(1, partitions(request.getPartitions())));
    topic.setRetention(retention);
    return describe(withWindow(topic, windowSeconds));
  }

  ListTopicsResponse list(Access access, ListTopicsRequest request) {
    Topics topics = access.topics();
    int pageSize = Fields.pageSize("page_size", request.getPageSize());
    ListTopicsResponse.Builder response = ListTopicsResponse.newBuilder();
    ByteString next =
        Pages.visit(
            topics.names(
                Fields.name(request.getPageToken()),
                pageSize + 1,
                name -> access.allows(Right.MONITOR, name)),
            pageSize,
            name -> {
              io.sluice.v1.Topic topic = describe(topics.topic(name));
              response.addTopics(topic);
              return topic;
            });
    return response.setNextPageToken(next).build();
  }

  io.sluice.v1.Topic describe(Topics topics, DescribeTopicRequest request) {
    return describe(topics.get(Fields.topic(request.getTopic())));
  }

  /** This is how room is made, so it is not refused for the lack of any. */
  io.sluice.v1.Topic setRetention(Topics topics, SetRetentionRequest request) {
    Retention retention = Retentions.fromWire(request.getRetention());
    Topic topic = topics.get(Fields.topic(request.getTopic()));
    topic.setRetention(retention);
    return describe(topic);
  }

  io.sluice.v1.Topic update(Topics topics, UpdateTopicRequest request) {
    Name name = Fields.topic(request.getTopic());
    int windowSeconds = windowSeconds(request.getDedupWindowSeconds());
    Topic topic =
        request.getPartitions() == 0
            ? topics.get(name)
            : topics.grow(name, partitions(request.getPartitions()));
    return describe(withWindow(topic, windowSeconds));
  }

  DeleteTopicResponse delete(Topics topics, DeleteTopicRequest request) {
    topics.delete(Fields.topic(request.getTopic()));
    return DeleteTopicResponse.getDefaultInstance();
  }

  private static int partitions(int unsigned) {
    return Fields.atMost("partitions", unsigned, Limits.MAX_PARTITIONS);
  }

  private static int windowSeconds(int unsigned) {
    return Fields.atMost("dedup_window_seconds", unsigned, IdempotentIds.Window.MAX_SECONDS);
  }

  private Topic withWindow(Topic topic, int seconds) {
    if (seconds > 0) {
      topic.setDedupWindowSeconds(seconds, engine.nowMs());
    }
    return topic;
  }

  private io.sluice.v1.Topic describe(Topic topic) {
    List<Stream> streams = topic.streams();
    Stream delayed = topic.delayed();
    io.sluice.v1.Topic.Builder description =
        io.sluice.v1.Topic.newBuilder()
            .setName(topic.name().toString())
            .setMessages(topic.length())
            .setPublished(streams.stream().mapToLong(Stream::published).sum())
            .setMemoryBytes(streams.stream().mapToLong(Stream::memoryBytes).sum())
            .setGroups(topic.groupNames().size())
            .setBytes(streams.stream().mapToLong(Stream::entryBytes).sum())
            .setRetention(Retentions.toWire(topic.retention()))
            .setDedupWindowSeconds(topic.dedupWindowSeconds(engine.nowMs()))
            .setDelayed(
                delayed == null
                    ? 0
                    : Math.min(
                        delayed.length(), Objects.requireNonNull(delayed.timetable()).waiting()));
    for (int index = 0; index < topic.partitions(); index++) {
      description.addPartitions(describe(index, topic.partition(index)));
    }
    return description.build();
  }

  private static Partition describe(int index, @Nullable Stream stream) {
    Partition.Builder partition = Partition.newBuilder().setIndex(index);
    EntryId first = stream == null ? null : stream.firstId();
    if (stream != null && first != null) {
      partition
          .setMessages(stream.length())
          .setFirstId(Fields.messageId(index, first))
          .setLastId(Fields.messageId(index, Objects.requireNonNull(stream.topId())));
    }
    return partition.build();
  }
}
