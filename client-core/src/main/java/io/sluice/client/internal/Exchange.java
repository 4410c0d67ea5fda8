package io.sluice.client.internal;

import io.sluice.client.SluiceException;
import io.sluice.protocol.Http2;
import io.sluice.protocol.Payloads;
import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.client.GrpcClientRequest;
import io.vertx.grpc.client.GrpcClientResponse;
import io.vertx.grpc.common.GrpcStatus;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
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
  private final Link link;
  private final GrpcClientRequest<Buffer, Buffer> request;
  private final Listener listener;
  private boolean requestsEnded;
  private boolean ended;

  Exchange(
      Channel channel, Link link, GrpcClientRequest<Buffer, Buffer> request, Listener listener) {
    this.channel = channel;
    this.link = link;
    this.request = request;
    this.listener = listener;
    // The calls hear of a broken connection themselves. With no handler Vert.x logs it as an error.
    request.connection().exceptionHandler(cause -> {});
    request.exceptionHandler(this::lost);
    request.response().onSuccess(this::read).onFailure(this::lost);
  }

  void write(Buffer message) {
    send(() -> request.write(message));
  }

  /** Sends the only request, and tells the broker how long the answer is wanted for. */
  void writeLast(Buffer message, long deadlineMs) {
    requestsEnded = true;
    send(() -> request.timeout(deadlineMs, TimeUnit.MILLISECONDS).end(message));
  }

  void endRequests() {
    if (!requestsEnded) {
      requestsEnded = true;
      send(request::end);
    }
  }

  /** Gives the call up. The listener hears nothing more. */
  void cancel() {
    if (!ended) {
      ended = true;
      link.callEnded();
      request.cancel();
    }
  }

  /** Closes the connection unless it answers a ping, so that later calls do not wait on it too. */
  void closeConnectionIfDead() {
    Channel.Timer timeout = channel.schedule(PING_TIMEOUT_MS, this::closeConnection);
    request.connection().ping(Buffer.buffer(new byte[8])).onComplete(pong -> timeout.cancel());
  }

  void closeConnection() {
    Http2.abort(request.connection());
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
        ignored -> {
          // After a refusal Vert.x leaves our half open, which would use up the connection's calls.
          endRequests();
          end(response.status() == GrpcStatus.OK ? null : Failures.of(response));
        });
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
      link.callEnded();
      listener.onEnd(failure);
    }
  }
}
