package io.sluice.broker.grpc;

import io.netty.buffer.ByteBuf;
import io.sluice.broker.topic.BrokerException;
import io.sluice.protocol.Payloads;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.MultiMap;
import io.vertx.core.Timer;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.internal.buffer.BufferInternal;
import io.vertx.grpc.common.GrpcError;
import io.vertx.grpc.common.GrpcMessage;
import io.vertx.grpc.common.InvalidMessageException;
import io.vertx.grpc.common.MessageSizeOverflowException;
import io.vertx.grpc.common.ServiceName;
import io.vertx.grpc.common.WireFormat;
import io.vertx.grpc.server.GrpcServerRequest;
import io.vertx.grpc.server.GrpcServerResponse;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A call's request stream, which tells the connection's intake when each request is handled. */
final class MeteredRequest<Q, R> implements GrpcServerRequest<Q, R> {
  /** What precedes each message on the wire. */
  private static final int PREFIX_BYTES = 5;

  /** Stands in for the call's next request, so that the call itself sends the refusal, in order. */
  private record Refused(BrokerException refusal) implements GrpcMessage {
    @Override
    public String encoding() {
      return "identity";
    }

    @Override
    public WireFormat format() {
      return WireFormat.PROTOBUF;
    }

    @Override
    public Buffer payload() {
      throw refusal;
    }
  }

  private final GrpcServerRequest<Q, R> request;
  private final Intake.Share share;
  private final boolean unary;

  MeteredRequest(GrpcServerRequest<Q, R> request, Intake.Share share, boolean unary) {
    this.request = request;
    this.share = share;
    this.unary = unary;
  }

  @Override
  public GrpcServerRequest<Q, R> messageHandler(Handler<GrpcMessage> handler) {
    share.onRefused(refusal -> handler.handle(new Refused(refusal)));
    request.messageHandler(
        message -> {
          GrpcMessage detached = detach(message);
          try {
            handler.handle(detached);
          } finally {
            // A unary call keeps its request until the client has ended its half.
            if (!unary) {
              share.handled(PREFIX_BYTES + detached.payload().length());
            }
          }
        });
    return this;
  }

  @Override
  public GrpcServerRequest<Q, R> endHandler(Handler<Void> handler) {
    request.endHandler(
        ended -> {
          try {
            handler.handle(null);
          } finally {
            share.handledAll();
          }
        });
    return this;
  }

  @Override
  public GrpcServerRequest<Q, R> invalidMessageHandler(Handler<InvalidMessageException> handler) {
    request.invalidMessageHandler(
        invalid -> {
          handler.handle(invalid);
          if (invalid instanceof MessageSizeOverflowException skipped) {
            share.handled(PREFIX_BYTES + skipped.messageSize());
          }
        });
    return this;
  }

  /** Vert.x keeps a call's latest message for as long as the call is open, so this empties it. */
  private static GrpcMessage detach(GrpcMessage message) {
    ByteBuffer view = Payloads.view(message.payload());
    ByteBuf storage = ((BufferInternal) message.payload()).getByteBuf();
    while (storage.unwrap() != null) {
      storage = storage.unwrap();
    }
    if (storage.capacity() > 0) {
      storage.capacity(0);
    }
    Buffer payload = Payloads.wrap(view.array(), view.arrayOffset(), view.remaining());
    return GrpcMessage.message(message.encoding(), message.format(), payload);
  }

  @Override
  public GrpcServerRequest<Q, R> handler(Handler<Q> handler) {
    throw new UnsupportedOperationException("Only messageHandler is metered.");
  }

  @Override
  public Future<Q> last() {
    throw new UnsupportedOperationException("No message is kept.");
  }

  @Override
  public GrpcServerRequest<Q, R> errorHandler(Handler<GrpcError> handler) {
    request.errorHandler(handler);
    return this;
  }

  @Override
  public GrpcServerRequest<Q, R> exceptionHandler(Handler<Throwable> handler) {
    request.exceptionHandler(handler);
    return this;
  }

  @Override
  public GrpcServerRequest<Q, R> pause() {
    request.pause();
    return this;
  }

  @Override
  public GrpcServerRequest<Q, R> resume() {
    request.resume();
    return this;
  }

  @Override
  public GrpcServerRequest<Q, R> fetch(long amount) {
    request.fetch(amount);
    return this;
  }

  @Override
  public Future<Void> end() {
    return request.end();
  }

  @Override
  public GrpcServerResponse<Q, R> response() {
    return request.response();
  }

  @Override
  public HttpConnection connection() {
    return request.connection();
  }

  @Override
  public MultiMap headers() {
    return request.headers();
  }

  @Override
  public ServiceName serviceName() {
    return request.serviceName();
  }

  @Override
  public String methodName() {
    return request.methodName();
  }

  @Override
  public String fullMethodName() {
    return request.fullMethodName();
  }

  @Override
  public String encoding() {
    return request.encoding();
  }

  @Override
  public WireFormat format() {
    return request.format();
  }

  @Override
  public long timeout() {
    return request.timeout();
  }

  @Override
  public @Nullable Timer deadline() {
    return request.deadline();
  }
}
