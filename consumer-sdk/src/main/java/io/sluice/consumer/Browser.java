package io.sluice.consumer;

import io.sluice.client.ClientBuilder;
import io.sluice.client.MessageId;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Checks;
import io.sluice.client.internal.Ids;
import io.sluice.client.internal.Rpc;
import io.sluice.protocol.Limits;
import io.sluice.v1.DescribeTopicRequest;
import io.sluice.v1.ListPendingRequest;
import io.sluice.v1.Partition;
import io.sluice.v1.ReadRequest;
import io.sluice.v1.Topic;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Looks into topics and groups, for tools, and changes nothing. Any thread may use it. Its futures
 * complete on the client's I/O thread: do not block in them.
 */
public final class Browser implements AutoCloseable {
  private final Channel channel;

  Browser(Channel channel) {
    this.channel = channel;
  }

  public static Builder builder(String url) {
    return new Builder(url);
  }

  /** Checks that the broker answers. Unlike other calls, it fails at once if it cannot connect. */
  public CompletableFuture<Void> ping() {
    return channel.ping();
  }

  /** Yields the ID of the newest message in each partition that has any. */
  public CompletableFuture<List<MessageId>> newestIds(String topic) {
    return channel.call(
        Rpc.DESCRIBE_TOPIC,
        DescribeTopicRequest.newBuilder().setTopic(Checks.topic(topic)).build(),
        reply ->
            Topic.parseFrom(reply).getPartitionsList().stream()
                .filter(Partition::hasLastId)
                .map(partition -> Ids.fromWire(partition.getLastId()))
                .toList());
  }

  /** Reads from one ID to another, both included. It goes backwards if {@code to} is the lower. */
  public CompletableFuture<Page<Message>> read(
      String topic, MessageId from, MessageId to, int maxMessages) {
    ReadRequest request =
        ReadRequest.newBuilder()
            .setTopic(Checks.topic(topic))
            .setStart(Ids.toWire(from))
            .setEnd(Ids.toWire(to))
            .setReverse(from.compareTo(to) > 0)
            .setMaxMessages(Checks.range("maxMessages", maxMessages, 1, Limits.MAX_BATCH_MESSAGES))
            .build();
    return channel.call(Rpc.READ, request, reply -> Replies.read(reply, new Source(topic, "")));
  }

  /**
   * Lists up to 500 of a group's pending messages that have been idle for {@code minIdle}.
   *
   * @param consumer whose they must be, or null for anyone's
   */
  public CompletableFuture<Page<PendingMessage>> listPending(
      String topic,
      String group,
      @Nullable String consumer,
      Duration minIdle,
      MessageId start,
      int maxMessages) {
    ListPendingRequest request =
        ListPendingRequest.newBuilder()
            .setTopic(Checks.topic(topic))
            .setGroup(Checks.group(group))
            .setConsumer(consumer == null ? "" : Checks.name("consumer", consumer))
            .setMinIdleMs(Checks.millis("minIdle", minIdle, 0, Long.MAX_VALUE))
            .setStart(Ids.toWire(start))
            .setMaxMessages(Checks.range("maxMessages", maxMessages, 1, Limits.MAX_PAGE_ITEMS))
            .build();
    return channel.call(Rpc.LIST_PENDING, request, Replies::pending);
  }

  /** Closes the connection. Calls that have not completed fail. */
  @Override
  public void close() {
    Channel.await(channel.closeAfter(CompletableFuture.completedFuture(null)));
  }

  /** The settings of a {@link Browser}. */
  public static final class Builder extends ClientBuilder<Builder> {
    private Builder(String url) {
      super(url);
    }

    public Browser connect() {
      return new Browser(openChannel());
    }

    @Override
    protected Builder self() {
      return this;
    }
  }
}
