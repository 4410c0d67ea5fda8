package io.sluice.broker.cli;

import io.sluice.client.ClientBuilder;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Checks;
import io.sluice.client.internal.Ids;
import io.sluice.client.internal.Rpc;
import io.sluice.consumer.Page;
import io.sluice.v1.DescribeTopicRequest;
import io.sluice.v1.ListPendingRequest;
import io.sluice.v1.ListPendingResponse;
import io.sluice.v1.ReadRequest;
import io.sluice.v1.ReadResponse;
import io.sluice.v1.Topic;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Looks into topics and groups with the ranges and filters that the SDKs have no need of. */
final class Browser implements AutoCloseable {
  private final Channel channel;

  private Browser(Channel channel) {
    this.channel = channel;
  }

  static Browser connect(ServerOption server) {
    Browser browser = new Browser(server.client(Builder::new).open());
    try {
      ServerOption.requireBroker(browser.channel.ping());
    } catch (Failure e) {
      browser.close();
      throw e;
    }
    return browser;
  }

  Topic describe(String topic) {
    DescribeTopicRequest request =
        DescribeTopicRequest.newBuilder().setTopic(Checks.topic(topic)).build();
    return channel.call(Rpc.DESCRIBE_TOPIC, request, Topic::parseFrom).join();
  }

  CompletableFuture<ReadResponse> read(ReadRequest request) {
    return channel.call(Rpc.READ, request, ReadResponse::parseFrom);
  }

  Page<io.sluice.v1.PendingMessage> pending(ListPendingRequest request) {
    ListPendingResponse page =
        channel.call(Rpc.LIST_PENDING, request, ListPendingResponse::parseFrom).join();
    return new Page<>(
        page.getMessagesList(),
        page.hasNext() ? Optional.of(Ids.fromWire(page.getNext())) : Optional.empty());
  }

  @Override
  public void close() {
    Channel.await(channel.closeAfter(CompletableFuture.completedFuture(null)));
  }

  private static final class Builder extends ClientBuilder<Builder> {
    Builder(String url) {
      super(url);
    }

    Channel open() {
      return openChannel();
    }

    @Override
    protected Builder self() {
      return this;
    }
  }
}
