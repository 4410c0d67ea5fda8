package io.sluice.client.internal;

import io.sluice.client.SluiceException;
import io.sluice.protocol.Limits;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A two-way call that is opened again whenever it is lost, or goes silent. Confined to the
 * channel's thread.
 */
public final class ReconnectingStream {
  private static final long SILENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(3L * Limits.HEARTBEAT_MS);
  private static final long MAX_SILENCE_NANOS = 16 * SILENCE_NANOS;
  private static final long CHECK_INTERVAL_MS = 1_000;

  /** The user of the stream. */
  public interface Listener {
    /** A new call is open. Nothing that was written to an earlier one will be answered. */
    void onOpen();

    void onReply(ByteBuffer reply) throws IOException;

    /** The call failed, or could not be opened. Another follows unless the stream is stopped. */
    void onLost(SluiceException failure);

    /** Tells whether the broker owes a reply, so that silence means trouble. */
    boolean expectsReply();
  }

  private final Channel channel;
  private final Rpc rpc;
  private final Listener listener;
  private final Backoff backoff = new Backoff();
  private @Nullable Exchange exchange;
  private @Nullable Runnable onFinished;
  private Channel.Timer silenceCheck = Channel.Timer.NONE;
  private long quietSinceNanos;
  private long patienceNanos = SILENCE_NANOS;
  private boolean started;
  private boolean stopped;

  public ReconnectingStream(Channel channel, Rpc rpc, Listener listener) {
    this.channel = channel;
    this.rpc = rpc;
    this.listener = listener;
  }

  /** Starts connecting, unless it has already. */
  public void start() {
    if (!started) {
      started = true;
      connect();
    }
  }

  public boolean isOpen() {
    return exchange != null && !stopped;
  }

  public void write(Buffer request) {
    if (exchange != null && !stopped) {
      exchange.write(request);
    }
  }

  /** Gives up the open call, as if it had been lost. */
  public void restart(String why) {
    if (exchange != null) {
      exchange.closeConnectionIfDead();
      giveUp(exchange, why);
    }
  }

  private void giveUp(Exchange call, String why) {
    call.cancel();
    ended(Failures.lost(why, null));
  }

  /** Ends the call in good order, and then runs the callback. */
  public void finish(Runnable whenFinished) {
    stopped = true;
    if (exchange == null) {
      whenFinished.run();
    } else {
      onFinished = whenFinished;
      exchange.endRequests();
    }
  }

  /** Ends the call at once. */
  public void stop() {
    stopped = true;
    silenceCheck.cancel();
    if (exchange != null) {
      exchange.cancel();
      exchange = null;
    }
  }

  private void connect() {
    if (!stopped) {
      channel.links.open(rpc, new Replies(), this::opened, this::ended);
    }
  }

  private void opened(Exchange opened) {
    exchange = opened;
    if (stopped) {
      stop();
      return;
    }
    quietSinceNanos = System.nanoTime();
    silenceCheck = channel.schedule(CHECK_INTERVAL_MS, this::checkSilence);
    listener.onOpen();
  }

  private void checkSilence() {
    if (!listener.expectsReply()) {
      quietSinceNanos = System.nanoTime();
    }
    if (exchange != null && System.nanoTime() - quietSinceNanos > patienceNanos) {
      // The cause may be one large message on a slow link, which needs longer the next time.
      patienceNanos = Math.min(2 * patienceNanos, MAX_SILENCE_NANOS);
      Exchange silent = exchange;
      giveUp(silent, "the broker has gone silent");
      silent.closeConnection();
    } else {
      silenceCheck = channel.schedule(CHECK_INTERVAL_MS, this::checkSilence);
    }
  }

  private void ended(@Nullable SluiceException failure) {
    exchange = null;
    silenceCheck.cancel();
    if (onFinished != null) {
      onFinished.run();
    } else if (!stopped) {
      channel.schedule(backoff.nextMs(), this::connect);
      listener.onLost(failure != null ? failure : Failures.lost("the broker ended the call", null));
    }
  }

  private final class Replies implements Exchange.Listener {
    @Override
    public void onReply(ByteBuffer reply) throws IOException {
      quietSinceNanos = System.nanoTime();
      // A heartbeat alone is no sign that the trouble is over.
      if (reply.hasRemaining()) {
        backoff.reset();
        patienceNanos = SILENCE_NANOS;
      }
      listener.onReply(reply);
    }

    @Override
    public void onEnd(@Nullable SluiceException failure) {
      ended(failure);
    }
  }
}
