package io.sluice.client.internal;

import io.sluice.client.SluiceException;
import io.sluice.protocol.Payloads;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.grpc.client.GrpcClientRequest;
import io.vertx.grpc.client.GrpcClientResponse;
import io.vertx.grpc.common.GrpcStatus;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One gRPC call on one connection. However it ends, its listener hears of that exactly once. */
final class Exchange {
  private static final long PING_TIMEOUT_MS = 5_000;

  interface Listener {
    void onReply(ByteBuffer reply) throws IOException;

    /** The failure is null if the call ended with OK. */
    void onEnd(@Nullable SluiceException failure);
  }

  private final Channel channel;
  private final GrpcClientRequest<Buffer, Buffer> request;
  private final Listener listener;
  private boolean ended;

  Exchange(Channel channel, GrpcClientRequest<Buffer, Buffer> request, Listener listener) {
    this.channel = channel;
    this.request = request;
    this.listener = listener;
    request.exceptionHandler(this::lost);
    request.response().onSuccess(this::read).onFailure(this::lost);
  }

  void write(Buffer message) {
    send(() -> request.write(message));
  }

  /** Sends the only request. */
  void writeLast(Buffer message) {
    send(() -> request.end(message));
  }

  void endRequests() {
    send(request::end);
  }

  /** Gives the call up. The listener hears nothing more. */
  void cancel() {
    if (!ended) {
      ended = true;
      request.cancel();
    }
  }

  /** Closes the connection unless it answers a ping, so that later calls do not wait on it too. */
  void closeConnectionIfDead() {
    HttpConnection connection = request.connection();
    Channel.Timer timeout = channel.schedule(PING_TIMEOUT_MS, connection::close);
    connection.ping(Buffer.buffer(new byte[8])).onSuccess(pong -> timeout.cancel());
  }

  void closeConnection() {
    request.connection().close();
  }

  private void send(Runnable write) {
    if (!ended) {
      try {
        write.run();
      } catch (IllegalStateException streamGone) {
        // Later, so that the caller is not called back in the middle of its write.
        channel.execute(() -> lost(streamGone));
      }
    }
  }

  private void read(GrpcClientResponse<Buffer, Buffer> response) {
    response.handler(this::deliver);
    response.exceptionHandler(this::lost);
    response.errorHandler(error -> end(Failures.lost("the call was reset", null)));
    response.endHandler(
        ignored -> end(response.status() == GrpcStatus.OK ? null : Failures.of(response)));
  }

  private void deliver(Buffer reply) {
    if (!ended) {
      try {
        listener.onReply(Payloads.view(reply));
      } catch (IOException e) {
        request.cancel();
        end(Failures.unreadable(e));
      }
    }
  }

  private void lost(Throwable cause) {
    end(Failures.lost(String.valueOf(cause.getMessage()), cause));
  }

  private void end(@Nullable SluiceException failure) {
    if (!ended) {
      ended = true;
      listener.onEnd(failure);
    }
  }
}
