package io.sluice.broker.importing;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.sluice.client.ClientBuilder;
import io.sluice.client.SluiceException;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Rpc;
import io.sluice.protocol.Limits;
import io.sluice.v1.ChangeCopyRequest;
import io.sluice.v1.ListTopicsRequest;
import io.sluice.v1.ListTopicsResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/** The broker that takes the copies. */
public final class Target implements AutoCloseable {
  /** Takes the settings that every client has. */
  public static final class Builder extends ClientBuilder<Builder> {
    private Builder(String url) {
      super(url);
    }

    @Override
    protected Builder self() {
      return this;
    }

    public Target connect() {
      return new Target(openChannel());
    }
  }

  private final Channel channel;

  private Target(Channel channel) {
    this.channel = channel;
  }

  public static Builder builder(String url) {
    return new Builder(url);
  }

  public CompletableFuture<Void> ping() {
    return channel.ping();
  }

  CompletableFuture<Void> change(ChangeCopyRequest request) {
    return channel.call(Rpc.CHANGE_COPY, request);
  }

  <T> T ask(Rpc rpc, MessageLite request, Channel.Decoder<T> decoder) {
    return await(channel.call(rpc, request, decoder));
  }

  void forEachTopic(Consumer<ByteString> action) {
    ListTopicsRequest.Builder request =
        ListTopicsRequest.newBuilder().setPageSize(Limits.MAX_PAGE_ITEMS);
    do {
      ListTopicsResponse page =
          ask(Rpc.LIST_TOPICS, request.build(), ListTopicsResponse::parseFrom);
      page.getTopicsList().forEach(topic -> action.accept(topic.getNameBytes()));
      request.setPageToken(page.getNextPageToken());
    } while (!request.getPageToken().isEmpty());
  }

  static <T> T await(CompletableFuture<T> call) {
    try {
      return call.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof SluiceException refusal ? refusal : e;
    }
  }

  @Override
  public void close() {
    Channel.await(channel.closeAfter(CompletableFuture.completedFuture(null)));
  }
}
