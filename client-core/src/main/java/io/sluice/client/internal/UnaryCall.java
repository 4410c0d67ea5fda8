package io.sluice.client.internal;

import io.sluice.client.SluiceException;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One request, sent again after a temporary failure where that is safe, until its deadline. */
final class UnaryCall<T> implements Exchange.Listener {
  final CompletableFuture<T> result = new CompletableFuture<>();

  private final Channel channel;
  private final Rpc rpc;
  private final Buffer request;
  private final Channel.Decoder<T> decoder;
  private final long deadlineMs;
  private final Backoff backoff = new Backoff();
  private Channel.Timer deadline = Channel.Timer.NONE;
  private @Nullable Exchange exchange;
  private @Nullable ByteBuffer reply;
  private @Nullable SluiceException lastFailure;
  private int attempts;
  private boolean mayHaveRun;

  UnaryCall(Channel channel, Rpc rpc, Buffer request, Channel.Decoder<T> decoder, long deadlineMs) {
    this.channel = channel;
    this.rpc = rpc;
    this.request = request;
    this.decoder = decoder;
    this.deadlineMs = deadlineMs;
  }

  void start() {
    deadline = channel.schedule(deadlineMs, this::timeOut);
    attempt();
  }

  /** Stops whatever is still under way. The result is complete by now, or was cancelled. */
  void cleanUp() {
    deadline.cancel();
    if (exchange != null) {
      exchange.cancel();
    }
  }

  void failAsClosed() {
    result.completeExceptionally(Failures.closed(mayHaveRun || exchange != null));
  }

  private void attempt() {
    if (!result.isDone()) {
      attempts++;
      channel.links.open(rpc, this, this::send, this::failed);
    }
  }

  private void send(Exchange opened) {
    exchange = opened;
    if (result.isDone()) {
      exchange.cancel();
    } else {
      lastFailure = null;
      exchange.writeLast(request, deadlineMs);
    }
  }

  @Override
  public void onReply(ByteBuffer received) {
    reply = received;
  }

  @Override
  public void onEnd(@Nullable SluiceException failure) {
    exchange = null;
    if (failure != null) {
      failed(failure);
    } else if (reply == null) {
      failed(Failures.lost("the call ended with no reply", null));
    } else {
      try {
        result.complete(decoder.decode(reply));
      } catch (IOException | RuntimeException e) {
        result.completeExceptionally(Failures.unreadable(e));
      }
    }
  }

  private void failed(SluiceException failure) {
    reply = null;
    lastFailure = failure;
    mayHaveRun |= failure.outcomeUnknown();
    // A ping is there to give a quick answer, so it tries each server once.
    boolean mayRetry =
        rpc == Rpc.HEALTH ? attempts < channel.links.serverCount() : rpc.repeatable || !mayHaveRun;
    if (mayRetry && Failures.isTemporary(failure)) {
      channel.schedule(backoff.nextMs(), this::attempt);
    } else {
      result.completeExceptionally(mayHaveRun ? Failures.withUnknownOutcome(failure) : failure);
    }
  }

  private void timeOut() {
    if (exchange != null) {
      exchange.closeConnectionIfDead();
    }
    result.completeExceptionally(
        Failures.timedOut(deadlineMs, mayHaveRun || exchange != null, lastFailure));
  }
}
