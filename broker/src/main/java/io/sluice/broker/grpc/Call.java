package io.sluice.broker.grpc;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import io.sluice.broker.access.Access;
import io.sluice.broker.access.Login;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.ColdReads;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Outbox;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import io.sluice.broker.topic.TopicGroup;
import io.sluice.broker.user.Right;
import io.sluice.protocol.Http2;
import io.sluice.protocol.Limits;
import io.sluice.protocol.Payloads;
import io.sluice.protocol.Refusals;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.common.GrpcMessage;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.common.WireFormat;
import io.vertx.grpc.server.GrpcServerRequest;
import io.vertx.grpc.server.GrpcServerResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * One gRPC call, tied to the engine: each request runs as an operation, and everything sent back
 * passes the reply gate. A client that does not read its replies is not read from either.
 */
final class Call {
  private static final int PAUSE_BACKLOG_BYTES = 8 << 20;

  /** Clients drop trailers of over 8 KiB, and escaping can make a character take 13 bytes. */
  private static final int MAX_STATUS_CHARS = 500;

  /** What a method does with a call. Each callback runs as an engine operation. */
  interface Handler {
    void onRequest(ByteBuffer request) throws IOException;

    /** The client will send no more. */
    void onRequestsEnded() throws IOException;

    default boolean takesManyRequests() {
      return true;
    }

    /** The call is over, for whatever reason. Replies made earlier still leave. */
    default void onOver() {}

    /** A reply has left, and {@link #backlogBytes} has fallen. */
    default void onReplySent() {}
  }

  /** One step of a call, which may refuse it. */
  @FunctionalInterface
  interface Step {
    void run() throws IOException;
  }

  private final Engine engine;
  private final GrpcServerRequest<Buffer, Buffer> request;
  private final GrpcServerResponse<Buffer, Buffer> response;
  private final Outbox outbox;
  private final ColdReads.Waiter waiter;
  private Step putOff = () -> {};
  private final Runnable onRevoked = this::endAsRevoked;
  private @Nullable Login login;
  private @Nullable Access access;
  private Runnable onOver = () -> {};
  private Runnable onReplySent = () -> {};
  private Future<Void> lastWrite = Future.succeededFuture();
  private boolean over;
  private boolean clientGone;
  private boolean paused;

  Call(Engine engine, GrpcServerRequest<Buffer, Buffer> request, Outbox outbox) {
    this.engine = engine;
    this.request = request;
    this.response = request.response();
    this.outbox = outbox;
    this.waiter = engine.coldReads().newWaiter(() -> run(() -> attempt(putOff)));
  }

  void start(Handler handler) {
    onOver = handler::onOver;
    onReplySent = handler::onReplySent;
    request.messageHandler(
        message -> {
          run(() -> handler.onRequest(payloadOf(message)));
          if (handler.takesManyRequests()) {
            pauseIfBehind();
          }
        });
    request.endHandler(ignored -> run(handler::onRequestsEnded));
    request.invalidMessageHandler(ignored -> run(() -> refuse(requestTooLarge())));
    request.errorHandler(ignored -> clientGone());
    response.exceptionHandler(ignored -> clientGone());
  }

  /** Holds the call's requests back until it is known who is calling. */
  void logIn(Future<Login> outcome) {
    boolean waits = !outcome.isComplete();
    if (waits) {
      request.pause();
    }
    outcome.onComplete(
        (known, refusal) -> {
          if (known == null) {
            run(() -> refuse((BrokerException) refusal));
          } else if (!over) {
            login = known;
            known.addHolder(onRevoked);
          }
          if (waits) {
            request.resume();
          }
        });
  }

  /** Runs a step as an operation, unless the call is over. A refusal ends the call. */
  void run(Step step) {
    if (over) {
      return;
    }
    engine.run(
        () -> {
          try {
            step.run();
          } catch (BrokerException e) {
            refuse(e);
          } catch (IOException e) {
            refuse(undecodable(e));
          } catch (RuntimeException e) {
            // In an operation of its own: ending may change state, which this one has not.
            engine.loop().execute(() -> run(() -> finish(GrpcStatus.INTERNAL)));
            throw e;
          }
        });
  }

  /**
   * Runs a step that may need messages from the disk, inside an operation. If it does, it is run
   * again from its start once they have been read.
   */
  void attempt(Step step) throws IOException {
    putOff = waiter.attempt(step::run) ? () -> {} : step;
  }

  /** For a call that would rather deliver fewer messages than have any read in place. */
  void takeShortReplies() {
    waiter.takeShortReplies();
  }

  boolean isClientGone() {
    return clientGone;
  }

  boolean isWaitingForDisk() {
    return waiter.isWaiting();
  }

  /** Returns the caller's way to the database that the metadata names, or else to database 0. */
  Access access() {
    if (access == null) {
      int database = Fields.database(request.headers().get(Http2.DATABASE_HEADER));
      access = new Access(Objects.requireNonNull(login), engine.topics(database));
    }
    return access;
  }

  /** Returns a group to consume from, which is made if it is missing. */
  TopicGroup join(String topic, String group) {
    Name allowed = access().require(Right.CONSUME, Fields.topic(topic));
    return access().topics().join(allowed, Fields.group(group));
  }

  long backlogBytes() {
    return outbox.bytes();
  }

  void send(MessageLite reply) {
    send(reply.toByteArray());
  }

  void send(byte[] reply) {
    outbox.send(
        reply.length,
        onFinished -> {
          if (clientGone) {
            onFinished.run();
          } else {
            lastWrite = response.write(Payloads.wrap(reply, 0, reply.length));
            lastWrite.onComplete(done -> onFinished.run());
          }
        },
        this::sent);
  }

  /** Sends the only reply, and ends the call. */
  void answer(byte[] reply) {
    send(reply);
    finish();
  }

  void finish() {
    finish(GrpcStatus.OK);
  }

  void finish(GrpcStatus status) {
    end(() -> response.status(status).end());
  }

  void refuse(BrokerException refusal) {
    GrpcStatus status = Statuses.statusOf(refusal.code());
    String full = refusal.getMessage();
    String text =
        full.length() <= MAX_STATUS_CHARS ? full : full.substring(0, MAX_STATUS_CHARS) + "...";
    String details = Refusals.encode(status.code, Statuses.reasonOf(refusal.code()), text);
    end(
        () -> {
          response.trailers().set(Refusals.TRAILER, details);
          response.status(status).statusMessage(text).end();
        });
  }

  private void end(Runnable writeStatus) {
    if (!over) {
      over = true;
      waiter.cancel();
      if (login != null) {
        login.removeHolder(onRevoked);
      }
      onOver.run();
      engine.whenDurable(
          () -> {
            // Vert.x throws if a stream closes while its status is queued behind unread replies.
            lastWrite.onSuccess(
                written -> {
                  if (!clientGone) {
                    writeStatus.run();
                  }
                });
            resumeIfCaughtUp();
          });
    }
  }

  private void clientGone() {
    clientGone = true;
    run(this::finish);
  }

  private void sent() {
    if (!over) {
      onReplySent.run();
    }
    resumeIfCaughtUp();
  }

  private void pauseIfBehind() {
    boolean behind = outbox.bytes() > PAUSE_BACKLOG_BYTES || engine.isCongested();
    if (behind && !paused && !over) {
      paused = true;
      request.pause();
      engine.whenDurable(this::resumeIfCaughtUp);
    }
  }

  private void resumeIfCaughtUp() {
    if (paused && (over || outbox.bytes() <= PAUSE_BACKLOG_BYTES)) {
      paused = false;
      request.resume();
    }
  }

  private static ByteBuffer payloadOf(GrpcMessage message) throws IOException {
    if (message.format() != WireFormat.PROTOBUF) {
      throw new InvalidProtocolBufferException("only binary Protobuf is accepted");
    }
    return switch (message.encoding()) {
      case "identity" -> Payloads.view(message.payload());
      case "gzip" -> gunzip(message.payload());
      default -> throw new InvalidProtocolBufferException("the only compression accepted is gzip");
    };
  }

  private static ByteBuffer gunzip(Buffer zipped) throws IOException {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(zipped.getBytes()))) {
      byte[] bytes = in.readNBytes(Limits.MAX_RPC_BYTES + 1);
      if (bytes.length > Limits.MAX_RPC_BYTES) {
        throw requestTooLarge();
      }
      return ByteBuffer.wrap(bytes);
    }
  }

  static BrokerException undecodable(IOException cause) {
    return BrokerException.invalid("The request does not decode: " + cause.getMessage());
  }

  /** Clients retry this, and are then told whether they may go on. */
  private void endAsRevoked() {
    refuse(
        new BrokerException(ErrorCode.OVERLOADED, "The broker's users have changed. Call again."));
  }

  private static BrokerException requestTooLarge() {
    return new BrokerException(
        ErrorCode.REQUEST_TOO_LARGE,
        "The request is over %d bytes. Split it.".formatted(Limits.MAX_RPC_BYTES));
  }
}
