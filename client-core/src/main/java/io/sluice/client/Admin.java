package io.sluice.client;

import com.google.protobuf.ByteString;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Checks;
import io.sluice.client.internal.Futures;
import io.sluice.client.internal.Ids;
import io.sluice.client.internal.Rpc;
import io.sluice.protocol.Limits;
import io.sluice.v1.CreateGroupRequest;
import io.sluice.v1.CreateTopicRequest;
import io.sluice.v1.DeleteGroupRequest;
import io.sluice.v1.DeleteTopicRequest;
import io.sluice.v1.DescribeGroupRequest;
import io.sluice.v1.DescribeTopicRequest;
import io.sluice.v1.Group;
import io.sluice.v1.ListGroupsRequest;
import io.sluice.v1.ListGroupsResponse;
import io.sluice.v1.ListTopicsRequest;
import io.sluice.v1.ListTopicsResponse;
import io.sluice.v1.SetRetentionRequest;
import io.sluice.v1.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Creates, lists, describes and deletes topics and groups. Any thread may use it. Its futures fail
 * with {@link SluiceException}, and complete on the client's I/O thread: do not block in them.
 */
public final class Admin implements AutoCloseable {
  private final Channel channel;

  private Admin(Channel channel) {
    this.channel = channel;
  }

  /** Returns a client for a URL such as {@code sluice://localhost}. It connects when first used. */
  public static Admin connect(String url) {
    return builder(url).connect();
  }

  public static Builder builder(String url) {
    return new Builder(url);
  }

  /** Checks that the broker answers. Unlike other calls, it fails at once if it cannot connect. */
  public CompletableFuture<Void> ping() {
    return channel.ping();
  }

  /** Creates a topic that keeps everything. */
  public CompletableFuture<TopicInfo> createTopic(String topic) {
    return createTopic(topic, Retention.KEEP_ALL);
  }

  public CompletableFuture<TopicInfo> createTopic(String topic, Retention retention) {
    return channel.call(
        Rpc.CREATE_TOPIC,
        CreateTopicRequest.newBuilder()
            .setTopic(Checks.topic(topic))
            .setRetention(retention.toWire())
            .build(),
        reply -> infoOf(Topic.parseFrom(reply)));
  }

  /** Lists every topic, in the byte order of their names. */
  public CompletableFuture<List<TopicInfo>> listTopics() {
    ListTopicsRequest first =
        ListTopicsRequest.newBuilder().setPageSize(Limits.MAX_PAGE_ITEMS).build();
    return allPages(
        token ->
            channel.call(
                Rpc.LIST_TOPICS,
                first.toBuilder().setPageToken(token).build(),
                reply -> {
                  ListTopicsResponse page = ListTopicsResponse.parseFrom(reply);
                  return new Page<>(
                      page.getTopicsList().stream().map(Admin::infoOf).toList(),
                      page.getNextPageToken());
                }));
  }

  public CompletableFuture<TopicInfo> describeTopic(String topic) {
    return channel.call(
        Rpc.DESCRIBE_TOPIC,
        DescribeTopicRequest.newBuilder().setTopic(Checks.topic(topic)).build(),
        reply -> infoOf(Topic.parseFrom(reply)));
  }

  /** Replaces a topic's whole retention. What is then due goes in the background. */
  public CompletableFuture<TopicInfo> setRetention(String topic, Retention retention) {
    return channel.call(
        Rpc.SET_RETENTION,
        SetRetentionRequest.newBuilder()
            .setTopic(Checks.topic(topic))
            .setRetention(retention.toWire())
            .build(),
        reply -> infoOf(Topic.parseFrom(reply)));
  }

  /** Deletes a topic with its messages and groups. */
  public CompletableFuture<Void> deleteTopic(String topic) {
    return channel.call(
        Rpc.DELETE_TOPIC, DeleteTopicRequest.newBuilder().setTopic(Checks.topic(topic)).build());
  }

  /** Creates a group that begins at the topic's oldest message. */
  public CompletableFuture<GroupInfo> createGroup(String topic, String group) {
    return createGroup(groupRequest(topic, group));
  }

  /** Creates a group that receives only the messages published from now on. */
  public CompletableFuture<GroupInfo> createGroupAtEnd(String topic, String group) {
    return createGroup(groupRequest(topic, group).setAtEnd(true));
  }

  /** Creates a group that begins after the given message. */
  public CompletableFuture<GroupInfo> createGroupAfter(String topic, String group, MessageId id) {
    return createGroup(groupRequest(topic, group).setAfter(Ids.toWire(id)));
  }

  /** Lists a topic's groups, in the byte order of their names. */
  public CompletableFuture<List<GroupInfo>> listGroups(String topic) {
    ListGroupsRequest first =
        ListGroupsRequest.newBuilder()
            .setTopic(Checks.topic(topic))
            .setPageSize(Limits.MAX_PAGE_ITEMS)
            .build();
    return allPages(
        token ->
            channel.call(
                Rpc.LIST_GROUPS,
                first.toBuilder().setPageToken(token).build(),
                reply -> {
                  ListGroupsResponse page = ListGroupsResponse.parseFrom(reply);
                  return new Page<>(
                      page.getGroupsList().stream().map(Admin::infoOf).toList(),
                      page.getNextPageToken());
                }));
  }

  public CompletableFuture<GroupInfo> describeGroup(String topic, String group) {
    return channel.call(
        Rpc.DESCRIBE_GROUP,
        DescribeGroupRequest.newBuilder()
            .setTopic(Checks.topic(topic))
            .setGroup(Checks.group(group))
            .build(),
        reply -> infoOf(Group.parseFrom(reply)));
  }

  /** Deletes a group, and forgets what it had pending. */
  public CompletableFuture<Void> deleteGroup(String topic, String group) {
    return channel.call(
        Rpc.DELETE_GROUP,
        DeleteGroupRequest.newBuilder()
            .setTopic(Checks.topic(topic))
            .setGroup(Checks.group(group))
            .build());
  }

  /** Closes the connection. Calls that have not completed fail. */
  @Override
  public void close() {
    Channel.await(closeAsync());
  }

  /** The same, without waiting. */
  public CompletableFuture<Void> closeAsync() {
    return channel.closeAfter(CompletableFuture.completedFuture(null));
  }

  private static CreateGroupRequest.Builder groupRequest(String topic, String group) {
    return CreateGroupRequest.newBuilder()
        .setTopic(Checks.topic(topic))
        .setGroup(Checks.group(group));
  }

  private CompletableFuture<GroupInfo> createGroup(CreateGroupRequest.Builder request) {
    return channel.call(Rpc.CREATE_GROUP, request.build(), reply -> infoOf(Group.parseFrom(reply)));
  }

  private record Page<T>(List<T> items, ByteString nextToken) {}

  private static <T> CompletableFuture<List<T>> allPages(
      Function<ByteString, CompletableFuture<Page<T>>> pages) {
    CompletableFuture<List<T>> all = new CompletableFuture<>();
    collect(pages, ByteString.EMPTY, new ArrayList<>(), all);
    return all;
  }

  // Chaining the pages with thenCompose would nest one future per page.
  private static <T> void collect(
      Function<ByteString, CompletableFuture<Page<T>>> pages,
      ByteString token,
      List<T> items,
      CompletableFuture<List<T>> all) {
    Futures.onDone(
        pages.apply(token),
        page -> {
          items.addAll(page.items());
          if (page.nextToken().isEmpty()) {
            all.complete(List.copyOf(items));
          } else {
            collect(pages, page.nextToken(), items, all);
          }
        },
        all::completeExceptionally);
  }

  private static TopicInfo infoOf(Topic topic) {
    return new TopicInfo(
        topic.getName(),
        topic.getPartitionsCount(),
        topic.getMessages(),
        topic.getGroups(),
        topic.getMemoryBytes(),
        topic.getBytes(),
        Retention.fromWire(topic.getRetention()));
  }

  private static GroupInfo infoOf(Group group) {
    List<GroupInfo.Member> members =
        group.getConsumersList().stream()
            .map(
                member ->
                    new GroupInfo.Member(
                        member.getName(),
                        member.getPending(),
                        Duration.ofMillis(member.getIdleMs())))
            .toList();
    return new GroupInfo(
        group.getTopic(),
        group.getName(),
        group.getLag(),
        group.getPending(),
        Duration.ofMillis(group.getLagMs()),
        group.getConsumerCount(),
        members);
  }

  /** The settings of an {@link Admin}. */
  public static final class Builder extends ClientBuilder<Builder> {
    private Builder(String url) {
      super(url);
    }

    public Admin connect() {
      return new Admin(openChannel());
    }

    @Override
    protected Builder self() {
      return this;
    }
  }
}
