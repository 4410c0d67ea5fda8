package io.sluice.broker.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.sluice.protocol.Limits;
import io.sluice.protocol.Refusals;
import io.sluice.v1.AdminGrpcClient;
import io.sluice.v1.BrokerGrpcClient;
import io.sluice.v1.FetchRequest;
import io.sluice.v1.Message;
import io.sluice.v1.MessageId;
import io.sluice.v1.PublishRequest;
import io.sluice.v1.Receipt;
import io.sluice.v1.StoredMessage;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.SocketAddress;
import io.vertx.grpc.client.GrpcClient;
import io.vertx.grpc.client.GrpcClientOptions;
import io.vertx.grpc.client.GrpcClientRequest;
import io.vertx.grpc.client.GrpcClientResponse;
import io.vertx.grpc.common.GrpcStatus;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/** The generated stubs, as a client with no SDK has them, and raw calls for what they hide. */
final class Stubs implements AutoCloseable {
  /** How a call ended. The reason is that of its ErrorInfo, if it had one. */
  record Ending(GrpcStatus status, String reason) {}

  private final Vertx vertx = Vertx.vertx();
  private final Context context = vertx.getOrCreateContext();
  private final GrpcClient client =
      GrpcClient.client(vertx, new GrpcClientOptions().setMaxMessageSize(Limits.MAX_RPC_BYTES));
  private final SocketAddress address;

  Stubs(int port) {
    address = SocketAddress.inetSocketAddress(port, "127.0.0.1");
  }

  static PublishRequest.Builder publishOf(String topic, String... values) {
    PublishRequest.Builder request = PublishRequest.newBuilder().setTopic(topic);
    for (String value : values) {
      request.addMessages(Message.newBuilder().setValue(ByteString.copyFromUtf8(value)));
    }
    return request;
  }

  static FetchRequest.Builder fetchOf(String consumer) {
    return FetchRequest.newBuilder().setTopic("t").setGroup("g").setConsumer(consumer);
  }

  static Receipt receiptOf(StoredMessage message) {
    return Receipt.newBuilder().setId(message.getId()).setAttempt(message.getAttempt()).build();
  }

  static List<String> values(List<StoredMessage> messages) {
    return messages.stream().map(message -> message.getValue().toStringUtf8()).toList();
  }

  <T> T broker(Function<BrokerGrpcClient, Future<T>> call) {
    return await(() -> call.apply(BrokerGrpcClient.create(client, address)));
  }

  <T> T admin(Function<AdminGrpcClient, Future<T>> call) {
    return await(() -> call.apply(AdminGrpcClient.create(client, address)));
  }

  /** Publishes to the topic "t", and returns the first ID. */
  MessageId publish(String... values) {
    return broker(stub -> stub.publish(publishOf("t", values).build())).getIds(0).getFirst();
  }

  List<StoredMessage> fetch(FetchRequest.Builder request) {
    return broker(stub -> stub.fetch(request.build())).getMessagesList();
  }

  /** Makes a unary call, and returns how it ended. */
  Ending ending(String method, MessageLite request) {
    return open(method).send(request).end().ending();
  }

  RawCall open(String method) {
    return open(method, null);
  }

  RawCall open(String method, String encoding) {
    return await(
        () ->
            client
                .request(address)
                .map(
                    call ->
                        new RawCall(
                            (encoding == null ? call : call.encoding(encoding))
                                .fullMethodName(method))));
  }

  private <T> T await(Supplier<Future<T>> step) {
    Promise<T> result = Promise.promise();
    context.runOnContext(ignored -> step.get().onComplete(result));
    return result.future().toCompletionStage().toCompletableFuture().join();
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  /** A call that is driven one message at a time. */
  final class RawCall {
    private final GrpcClientRequest<Buffer, Buffer> request;
    private final BlockingQueue<byte[]> replies = new LinkedBlockingQueue<>();
    private final CompletableFuture<Ending> ending = new CompletableFuture<>();

    private RawCall(GrpcClientRequest<Buffer, Buffer> request) {
      this.request = request;
      request
          .response()
          .onSuccess(
              response ->
                  response
                      .handler(reply -> replies.add(reply.getBytes()))
                      .endHandler(ignored -> ending.complete(endingOf(response))))
          .onFailure(ending::completeExceptionally);
    }

    private static Ending endingOf(GrpcClientResponse<Buffer, Buffer> response) {
      MultiMap metadata =
          response.headers().contains(Refusals.TRAILER) ? response.headers() : response.trailers();
      return new Ending(response.status(), Refusals.reasonName(metadata.get(Refusals.TRAILER)));
    }

    RawCall send(MessageLite message) {
      return send(message.toByteArray());
    }

    RawCall send(byte[] message) {
      return onContext(() -> request.write(Buffer.buffer(message)));
    }

    RawCall end() {
      return onContext(request::end);
    }

    void cancel() {
      onContext(request::cancel);
    }

    /** Stops taking replies off the connection, from the first on. */
    RawCall stopReading() {
      return onContext(() -> request.response().onSuccess(GrpcClientResponse::pause));
    }

    void resumeReading() {
      onContext(() -> request.response().onSuccess(GrpcClientResponse::resume));
    }

    /** Returns the next reply that is not empty. */
    <T> T next(Parser<T> parser) {
      try {
        byte[] reply;
        do {
          reply = replies.poll(30, TimeUnit.SECONDS);
          assertThat(reply).as("a reply").isNotNull();
        } while (reply.length == 0);
        return parser.parseFrom(reply);
      } catch (InterruptedException | InvalidProtocolBufferException e) {
        throw new AssertionError(e);
      }
    }

    int unreadReplies() {
      return replies.size();
    }

    Ending ending() {
      return ending.join();
    }

    private RawCall onContext(Runnable step) {
      context.runOnContext(
          ignored -> {
            if (!ending.isDone()) {
              step.run();
            }
          });
      return this;
    }
  }
}
