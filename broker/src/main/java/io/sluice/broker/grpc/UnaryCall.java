package io.sluice.broker.grpc;

import io.sluice.broker.engine.Engine;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A call with one request. It cannot be paused, so it is refused when the broker is behind. */
abstract class UnaryCall implements Call.Handler {
  /** Shared by all the unary calls of a connection. */
  private static final int MAX_BACKLOG_BYTES = 64 << 20;

  final Engine engine;
  final Call call;
  private @Nullable ByteBuffer request;

  UnaryCall(Engine engine, Call call) {
    this.engine = engine;
    this.call = call;
  }

  /** Does the work, and answers now or later. */
  abstract void handle(ByteBuffer received) throws IOException;

  @Override
  public final boolean takesManyRequests() {
    return false;
  }

  @Override
  public final void onRequest(ByteBuffer received) {
    if (request != null) {
      throw BrokerException.invalid("This method takes one request, and got a second.");
    }
    request = received;
  }

  @Override
  public final void onRequestsEnded() throws IOException {
    ByteBuffer received = request;
    if (received == null) {
      throw BrokerException.invalid("This method takes one request, and got none.");
    }
    request = null;
    call.attempt(
        () -> {
          requireRoom();
          handle(received.duplicate());
        });
  }

  void requireRoom() {
    if (call.backlogBytes() > MAX_BACKLOG_BYTES) {
      throw new BrokerException(
          ErrorCode.OVERLOADED,
          "This connection has over %d MiB of replies that it has not read. Read them, then retry."
              .formatted(MAX_BACKLOG_BYTES >> 20));
    }
    if (engine.outboxes().isFull()) {
      throw new BrokerException(
          ErrorCode.OVERLOADED, "The broker has too many replies to send. Retry after a pause.");
    }
    if (engine.isOverloaded()) {
      throw new BrokerException(
          ErrorCode.OVERLOADED, "The broker's disk is not keeping up. Retry after a pause.");
    }
  }
}
