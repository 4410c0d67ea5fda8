package io.sluice.client;

import com.google.protobuf.MessageLite;
import io.sluice.client.Pages.Page;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Checks;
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
import io.sluice.v1.PauseGroupRequest;
import io.sluice.v1.RedriveRequest;
import io.sluice.v1.SeekGroupRequest;
import io.sluice.v1.SetPolicyRequest;
import io.sluice.v1.SetRetentionRequest;
import io.sluice.v1.Topic;
import io.sluice.v1.UpdateTopicRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Manages topics, groups and their dead letters. Any thread may use it. Its futures fail with
 * {@link SluiceException}, and complete on the client's I/O thread: do not block in them.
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

  /** Returns the calls that manage users. They share this client's connection. */
  public Users users() {
    return new Users(channel);
  }

  /** Creates a topic with one partition, that keeps everything. */
  public CompletableFuture<TopicInfo> createTopic(String topic) {
    return createTopic(topic, TopicSettings.DEFAULT);
  }

  public CompletableFuture<TopicInfo> createTopic(String topic, int partitions) {
    return createTopic(topic, TopicSettings.DEFAULT.withPartitions(partitions));
  }

  public CompletableFuture<TopicInfo> createTopic(String topic, Retention retention) {
    return createTopic(topic, TopicSettings.DEFAULT.withRetention(retention));
  }

  public CompletableFuture<TopicInfo> createTopic(String topic, TopicSettings settings) {
    return topicCall(
        Rpc.CREATE_TOPIC,
        CreateTopicRequest.newBuilder()
            .setTopic(Checks.topic(topic))
            .setPartitions(settings.partitions())
            .setDedupWindowSeconds(settings.dedupWindowSeconds())
            .setRetention(settings.retention().toWire()));
  }

  /** Lists every topic, in the byte order of their names. */
  public CompletableFuture<List<TopicInfo>> listTopics() {
    ListTopicsRequest first =
        ListTopicsRequest.newBuilder().setPageSize(Limits.MAX_PAGE_ITEMS).build();
    return Pages.all(
        token ->
            channel.call(
                Rpc.LIST_TOPICS,
                first.toBuilder().setPageToken(token).build(),
                reply -> {
                  ListTopicsResponse page = ListTopicsResponse.parseFrom(reply);
                  return new Page<>(
                      page.getTopicsList().stream().map(TopicInfo::fromWire).toList(),
                      page.getNextPageToken());
                }));
  }

  public CompletableFuture<TopicInfo> describeTopic(String topic) {
    return topicCall(
        Rpc.DESCRIBE_TOPIC, DescribeTopicRequest.newBuilder().setTopic(Checks.topic(topic)));
  }

  /** Replaces a topic's whole retention. What is then due goes in the background. */
  public CompletableFuture<TopicInfo> setRetention(String topic, Retention retention) {
    return topicCall(
        Rpc.SET_RETENTION,
        SetRetentionRequest.newBuilder()
            .setTopic(Checks.topic(topic))
            .setRetention(retention.toWire()));
  }

  /**
   * Raises the number of a topic's partitions. Keys then move between partitions, so an ordered
   * group finishes all earlier messages before it delivers any later one.
   */
  public CompletableFuture<TopicInfo> setPartitions(String topic, int partitions) {
    int checked = TopicSettings.DEFAULT.withPartitions(partitions).partitions();
    return topicCall(Rpc.UPDATE_TOPIC, updateRequest(topic).setPartitions(checked));
  }

  /** Sets how long a topic remembers a dedup ID: from a second to a day. */
  public CompletableFuture<TopicInfo> setDedupWindow(String topic, Duration window) {
    int seconds = TopicSettings.DEFAULT.withDedupWindow(window).dedupWindowSeconds();
    return topicCall(Rpc.UPDATE_TOPIC, updateRequest(topic).setDedupWindowSeconds(seconds));
  }

  /** Deletes a topic with its messages, delayed ones too, and its groups. Its dead letters stay. */
  public CompletableFuture<Void> deleteTopic(String topic) {
    return channel.call(
        Rpc.DELETE_TOPIC, DeleteTopicRequest.newBuilder().setTopic(Checks.topic(topic)).build());
  }

  /** Creates a group that begins at the topic's oldest message. */
  public CompletableFuture<GroupInfo> createGroup(String topic, String group) {
    return createGroup(groupRequest(topic, group));
  }

  /** The same, with what differs from the default policy. */
  public CompletableFuture<GroupInfo> createGroup(String topic, String group, Policy policy) {
    return createGroup(groupRequest(topic, group).setPolicy(policy.wire));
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
    return listGroups(ListGroupsRequest.newBuilder().setTopic(Checks.topic(topic)));
  }

  /** Lists the groups of every topic, in the byte order of topic and name. */
  public CompletableFuture<List<GroupInfo>> listGroups() {
    return listGroups(ListGroupsRequest.newBuilder());
  }

  private CompletableFuture<List<GroupInfo>> listGroups(ListGroupsRequest.Builder request) {
    ListGroupsRequest first = request.setPageSize(Limits.MAX_PAGE_ITEMS).build();
    return Pages.all(
        token ->
            channel.call(
                Rpc.LIST_GROUPS,
                first.toBuilder().setPageToken(token).build(),
                reply -> {
                  ListGroupsResponse page = ListGroupsResponse.parseFrom(reply);
                  return new Page<>(
                      page.getGroupsList().stream().map(GroupInfo::fromWire).toList(),
                      page.getNextPageToken());
                }));
  }

  public CompletableFuture<GroupInfo> describeGroup(String topic, String group) {
    return groupCall(
        Rpc.DESCRIBE_GROUP,
        DescribeGroupRequest.newBuilder()
            .setTopic(Checks.topic(topic))
            .setGroup(Checks.group(group)));
  }

  /**
   * Changes the settings that the policy has, and leaves the group's others. A missing topic or
   * group is created.
   */
  public CompletableFuture<GroupInfo> setPolicy(String topic, String group, Policy changes) {
    return groupCall(Rpc.SET_POLICY, policyRequest(topic, group).setPolicy(changes.wire));
  }

  /** Has a group behave as in Redis. It fails with {@code CONFLICT} while anything is pending. */
  public CompletableFuture<GroupInfo> removePolicy(String topic, String group) {
    return groupCall(Rpc.SET_POLICY, policyRequest(topic, group).setRemove(true));
  }

  /**
   * Moves a group to the oldest message. Like every seek, it forgets what the group has pending.
   */
  public CompletableFuture<GroupInfo> seekToStart(String topic, String group) {
    return groupCall(Rpc.SEEK_GROUP, seekRequest(topic, group).setStart(true));
  }

  /** Moves a group past every message that the topic now holds. */
  public CompletableFuture<GroupInfo> seekToEnd(String topic, String group) {
    return groupCall(Rpc.SEEK_GROUP, seekRequest(topic, group).setEnd(true));
  }

  /** Moves a group to this message, or the first after it. Only the ID's partition moves. */
  public CompletableFuture<GroupInfo> seek(String topic, String group, MessageId id) {
    return groupCall(Rpc.SEEK_GROUP, seekRequest(topic, group).setId(Ids.toWire(id)));
  }

  /** Moves a group to the first message that was stored at or after this time. */
  public CompletableFuture<GroupInfo> seek(String topic, String group, Instant time) {
    long ms =
        Checks.millis(
            "The time since 1970", Duration.between(Instant.EPOCH, time), 0, Long.MAX_VALUE);
    return groupCall(Rpc.SEEK_GROUP, seekRequest(topic, group).setTimeMs(ms));
  }

  /** Stops a group's deliveries. Acks, nacks and deadlines work as before. */
  public CompletableFuture<GroupInfo> pause(String topic, String group) {
    return setPaused(topic, group, true);
  }

  public CompletableFuture<GroupInfo> resume(String topic, String group) {
    return setPaused(topic, group, false);
  }

  /**
   * Moves the dead letters that a group now has back to it, and to no other group. While the group
   * holds as many of them as it may, this waits for its consumers, and fails with {@code CONFLICT}
   * if they make no room within the deadline. What was moved before a failure stays moved, and
   * cancelling the future stops after the page in hand.
   */
  public CompletableFuture<RedriveResult> redrive(String topic, String group) {
    return redrive(topic, group, null, null);
  }

  /**
   * The same, for a range of IDs in the dead-letter topic. Both ends are included, and null means
   * the oldest or the newest.
   */
  public CompletableFuture<RedriveResult> redrive(
      String topic, String group, @Nullable MessageId first, @Nullable MessageId last) {
    return redrive(topic, group, first, last, count -> {});
  }

  /** The same, and tells on the I/O thread, after each page, how many have been redriven so far. */
  public CompletableFuture<RedriveResult> redrive(
      String topic,
      String group,
      @Nullable MessageId first,
      @Nullable MessageId last,
      LongConsumer onProgress) {
    RedriveRequest.Builder request =
        RedriveRequest.newBuilder().setTopic(Checks.topic(topic)).setGroup(Checks.group(group));
    if (first != null) {
      request.setStart(Ids.toWire(first));
    }
    if (last != null) {
      request.setEnd(Ids.toWire(last));
    }
    return Redrive.start(channel, request, onProgress);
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
    return groupCall(Rpc.CREATE_GROUP, request);
  }

  private static UpdateTopicRequest.Builder updateRequest(String topic) {
    return UpdateTopicRequest.newBuilder().setTopic(Checks.topic(topic));
  }

  private static SetPolicyRequest.Builder policyRequest(String topic, String group) {
    return SetPolicyRequest.newBuilder()
        .setTopic(Checks.topic(topic))
        .setGroup(Checks.group(group));
  }

  private static SeekGroupRequest.Builder seekRequest(String topic, String group) {
    return SeekGroupRequest.newBuilder()
        .setTopic(Checks.topic(topic))
        .setGroup(Checks.group(group));
  }

  private CompletableFuture<GroupInfo> setPaused(String topic, String group, boolean paused) {
    return groupCall(
        Rpc.PAUSE_GROUP,
        PauseGroupRequest.newBuilder()
            .setTopic(Checks.topic(topic))
            .setGroup(Checks.group(group))
            .setPaused(paused));
  }

  private CompletableFuture<TopicInfo> topicCall(Rpc rpc, MessageLite.Builder request) {
    return channel.call(rpc, request.build(), reply -> TopicInfo.fromWire(Topic.parseFrom(reply)));
  }

  private CompletableFuture<GroupInfo> groupCall(Rpc rpc, MessageLite.Builder request) {
    return channel.call(rpc, request.build(), reply -> GroupInfo.fromWire(Group.parseFrom(reply)));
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
