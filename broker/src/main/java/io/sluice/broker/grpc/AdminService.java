package io.sluice.broker.grpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Retention;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.Deliveries;
import io.sluice.broker.topic.Topics;
import io.sluice.protocol.Limits;
import io.sluice.v1.AdminProto;
import io.sluice.v1.CreateGroupRequest;
import io.sluice.v1.CreateTopicRequest;
import io.sluice.v1.DeleteGroupRequest;
import io.sluice.v1.DeleteGroupResponse;
import io.sluice.v1.DeleteTopicRequest;
import io.sluice.v1.DeleteTopicResponse;
import io.sluice.v1.DescribeGroupRequest;
import io.sluice.v1.DescribeTopicRequest;
import io.sluice.v1.ListGroupsRequest;
import io.sluice.v1.ListGroupsResponse;
import io.sluice.v1.ListTopicsRequest;
import io.sluice.v1.ListTopicsResponse;
import io.sluice.v1.Partition;
import io.sluice.v1.SetRetentionRequest;
import io.sluice.v1.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Consumer;

/** The methods of {@code sluice.v1.Admin}. */
final class AdminService {
  static final ServiceDescriptor DESCRIPTOR = AdminProto.getDescriptor().findServiceByName("Admin");

  /** Escaping can make a name four times as long, and a page must still fit in a reply. */
  private static final int MAX_PAGE_NAME_BYTES = Limits.MAX_RPC_BYTES / 16;

  private final Engine engine;

  AdminService(Engine engine) {
    this.engine = engine;
  }

  void bind(Methods.Factory methods) {
    methods
        .of(DESCRIPTOR)
        .unary("CreateTopic", CreateTopicRequest.parser(), this::createTopic)
        .unary("ListTopics", ListTopicsRequest.parser(), this::listTopics)
        .unary("DescribeTopic", DescribeTopicRequest.parser(), this::describeTopic)
        .unary("SetRetention", SetRetentionRequest.parser(), this::setRetention)
        .unary("DeleteTopic", DeleteTopicRequest.parser(), this::deleteTopic)
        .unary("CreateGroup", CreateGroupRequest.parser(), this::createGroup)
        .unary("ListGroups", ListGroupsRequest.parser(), this::listGroups)
        .unary("DescribeGroup", DescribeGroupRequest.parser(), this::describeGroup)
        .unary("DeleteGroup", DeleteGroupRequest.parser(), this::deleteGroup);
  }

  private Topic createTopic(Topics topics, CreateTopicRequest request) {
    Retention retention = Retentions.fromWire(request.getRetention());
    Stream stream = topics.create(Fields.topic(request.getTopic()));
    stream.setRetention(retention);
    return describe(stream);
  }

  private ListTopicsResponse listTopics(Topics topics, ListTopicsRequest request) {
    ListTopicsResponse.Builder response = ListTopicsResponse.newBuilder();
    ByteString next =
        page(
            topics.keyspace().streams(),
            request.getPageToken(),
            request.getPageSize(),
            stream -> response.addTopics(describe(stream)));
    return response.setNextPageToken(next).build();
  }

  private Topic describeTopic(Topics topics, DescribeTopicRequest request) {
    return describe(topics.get(Fields.topic(request.getTopic())));
  }

  /** This is how room is made, so it is not refused for the lack of any. */
  private Topic setRetention(Topics topics, SetRetentionRequest request) {
    Retention retention = Retentions.fromWire(request.getRetention());
    Stream stream = topics.get(Fields.topic(request.getTopic()));
    stream.setRetention(retention);
    return describe(stream);
  }

  private DeleteTopicResponse deleteTopic(Topics topics, DeleteTopicRequest request) {
    topics.delete(Fields.topic(request.getTopic()));
    return DeleteTopicResponse.getDefaultInstance();
  }

  private io.sluice.v1.Group createGroup(Topics topics, CreateGroupRequest request) {
    EntryId position = request.getAtEnd() ? null : Fields.position(request.getAfter());
    Name topic = Fields.topic(request.getTopic());
    if (position != null) {
      new Prefetch(0).entries(topics.get(topic), List.of(position)).load();
    }
    return describe(topics.createGroup(topic, Fields.group(request.getGroup()), position)).build();
  }

  private ListGroupsResponse listGroups(Topics topics, ListGroupsRequest request) {
    ListGroupsResponse.Builder response = ListGroupsResponse.newBuilder();
    List<Group> groups = new ArrayList<>();
    ByteString next =
        page(
            topics.get(Fields.topic(request.getTopic())).groups(),
            request.getPageToken(),
            request.getPageSize(),
            groups::add);
    new Prefetch(0).backlogs(groups).load();
    groups.forEach(group -> response.addGroups(describe(group)));
    return response.setNextPageToken(next).build();
  }

  private io.sluice.v1.Group describeGroup(Topics topics, DescribeGroupRequest request) {
    Group group = topics.group(Fields.topic(request.getTopic()), Fields.group(request.getGroup()));
    io.sluice.v1.Group.Builder description = describe(group);
    group.consumers().values().stream()
        .limit(Limits.MAX_PAGE_ITEMS)
        .forEach(consumer -> description.addConsumers(describe(consumer)));
    return description.build();
  }

  private DeleteGroupResponse deleteGroup(Topics topics, DeleteGroupRequest request) {
    topics.deleteGroup(Fields.topic(request.getTopic()), Fields.group(request.getGroup()));
    return DeleteGroupResponse.getDefaultInstance();
  }

  /** Visits one page, and returns the next token: the first name that is not on this page. */
  private static <T> ByteString page(
      NavigableMap<Name, T> items, ByteString token, int pageSize, Consumer<T> visitor) {
    int room = Fields.pageSize("page_size", pageSize);
    Name from = Name.copyOf(token.toByteArray(), 0, token.size());
    int nameBytes = 0;
    for (Map.Entry<Name, T> item : items.tailMap(from, true).entrySet()) {
      nameBytes += item.getKey().length();
      if (room-- == 0 || nameBytes > MAX_PAGE_NAME_BYTES) {
        return ByteString.copyFrom(item.getKey().toByteArray());
      }
      visitor.accept(item.getValue());
    }
    return ByteString.EMPTY;
  }

  private static Topic describe(Stream stream) {
    Partition.Builder partition = Partition.newBuilder().setMessages(stream.length());
    EntryId first = stream.firstId();
    EntryId top = stream.topId();
    if (first != null && top != null) {
      partition.setFirstId(Fields.messageId(first)).setLastId(Fields.messageId(top));
    }
    return Topic.newBuilder()
        .setName(stream.key().toString())
        .setMessages(stream.length())
        .setMemoryBytes(stream.memoryBytes())
        .setGroups(stream.groups().size())
        .addPartitions(partition)
        .setBytes(stream.entryBytes())
        .setRetention(Retentions.toWire(stream.retention()))
        .build();
  }

  private io.sluice.v1.Group.Builder describe(Group group) {
    return io.sluice.v1.Group.newBuilder()
        .setTopic(group.stream().key().toString())
        .setName(group.name().toString())
        .setLag(group.lag())
        .setPending(group.pending().count())
        .setLagMs(Deliveries.lagMs(group, engine.nowMs()))
        .addPositions(Fields.messageId(group.position()))
        .setConsumerCount(group.consumers().size());
  }

  private io.sluice.v1.GroupConsumer describe(GroupConsumer consumer) {
    return io.sluice.v1.GroupConsumer.newBuilder()
        .setName(consumer.name().toString())
        .setPending(consumer.pendingCount())
        .setIdleMs(Math.max(0, engine.nowMs() - consumer.seenAtMs()))
        .build();
  }
}
