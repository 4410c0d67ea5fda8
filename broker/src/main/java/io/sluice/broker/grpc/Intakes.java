package io.sluice.broker.grpc;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.util.AttributeKey;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the calls, and the requests that are not yet handled, of all connections together.
 *
 * <p>At a quarter of the bound it is crowded. Connections that hold part of a request then take
 * turns to be read, so that requests are finished one by one instead of all growing at once. While
 * the disk is behind, none of them is read. At the bound itself, the connection that holds the most
 * loses a call. Confined to the loop.
 */
final class Intakes {
  private static final Logger LOG = LoggerFactory.getLogger(Intakes.class);
  private static final AttributeKey<Intake> INTAKE = AttributeKey.valueOf(Intake.class.getName());

  private static final long PATIENCE_MS = 5_000;
  private static final long CHECK_INTERVAL_MS = 50;

  int calls;

  private final Engine engine;
  private final long limitBytes;
  private final Set<Intake> open = new LinkedHashSet<>();

  /** Those whose socket is not being read, in the order of their turns. */
  private final Set<Intake> waiting = new LinkedHashSet<>();

  /** Since when each has been free to finish a request, while it was crowded, and has not. */
  private final Map<Intake, Long> stuckSinceMs = new HashMap<>();

  private @Nullable Intake turn;
  private boolean turnUsed;
  private long bytes;
  private boolean checking;
  private boolean awaitingDisk;
  private boolean stopping;

  Intakes(Engine engine) {
    this.engine = engine;
    this.limitBytes = engine.limits().grpcRequestBytes();
  }

  /** Starts counting a connection, unless it speaks HTTP/1, whose requests are never kept. */
  void opened(HttpConnection connection) {
    if (contextOf(connection).handler() instanceof Http2ConnectionHandler) {
      of(connection);
    }
  }

  Intake of(HttpConnection connection) {
    ChannelHandlerContext context = contextOf(connection);
    Intake intake = context.channel().attr(INTAKE).get();
    if (intake == null) {
      intake = new Intake(this, context);
      context.channel().attr(INTAKE).set(intake);
      open.add(intake);
    }
    return intake;
  }

  private static ChannelHandlerContext contextOf(HttpConnection connection) {
    return ((ConnectionBase) connection).channelHandlerContext();
  }

  /** Returns why no further call may start, or null if one may. */
  @Nullable BrokerException refusalOfNewCall() {
    return stopping || calls >= engine.limits().grpcCalls() ? refusal() : null;
  }

  /** Runs no further request, and ends each call after the replies to those that have run. */
  void stop() {
    stopping = true;
    // In one operation, so that what a subscription gives back is not delivered to the next.
    engine.run(() -> List.copyOf(open).forEach(intake -> intake.refuseAll(refusal())));
    nextTurn();
  }

  void disconnectAll() {
    List.copyOf(open).forEach(Intake::disconnect);
  }

  boolean isCrowded() {
    return (bytes >= limitBytes / 4 || engine.isCongested()) && !stopping;
  }

  void charge(long change) {
    bytes += change;
  }

  void hasRead(Intake intake) {
    if (intake == turn && !engine.isCongested()) {
      turnUsed = true;
    } else if (isCrowded() && intake.bytes() > 0) {
      endTurn(intake);
      waiting.add(intake);
      intake.setReading(false);
    }
    while (bytes > limitBytes) {
      shedLargest();
    }
    nextTurn();
    checkSoon();
  }

  /** A request has been handled. */
  void progressed(Intake intake) {
    stuckSinceMs.remove(intake);
    endTurn(intake);
    if (intake.bytes() == 0 && waiting.remove(intake)) {
      intake.setReading(true);
    }
    nextTurn();
  }

  void closed(Intake intake) {
    open.remove(intake);
    waiting.remove(intake);
    stuckSinceMs.remove(intake);
    endTurn(intake);
  }

  private void endTurn(Intake intake) {
    if (intake == turn) {
      turn = null;
    }
  }

  private void nextTurn() {
    if (waiting.isEmpty()) {
      return;
    }
    if (engine.isCongested() && !stopping) {
      awaitDisk();
    } else if (!isCrowded()) {
      waiting.forEach(intake -> intake.setReading(true));
      waiting.clear();
    } else if (turn == null) {
      turn = waiting.iterator().next();
      turnUsed = true;
      waiting.remove(turn);
      turn.setReading(true);
    }
  }

  private void awaitDisk() {
    if (!awaitingDisk) {
      awaitingDisk = true;
      engine.whenDurable(
          () -> {
            awaitingDisk = false;
            engine.loop().execute(this::nextTurn);
          });
    }
  }

  /** The one whose turn it is may be about to finish, so it is spared unless it is the cause. */
  private void shedLargest() {
    open.stream()
        .filter(intake -> intake != turn || intake.bytes() > limitBytes / 2)
        .max(Comparator.comparingLong(Intake::bytes))
        .orElseThrow()
        .shed(refusal());
  }

  private BrokerException refusal() {
    return new BrokerException(
        ErrorCode.OVERLOADED,
        stopping
            ? "The broker is stopping. Retry when it is back."
            : "The broker has too many requests under way. Retry after a pause.");
  }

  private void checkSoon() {
    if (isCrowded() && !checking) {
      checking = true;
      engine.loop().schedule(CHECK_INTERVAL_MS, this::check);
    }
  }

  private void check() {
    checking = false;
    disconnectStuckClients();
    if (!turnUsed) {
      turn = null;
    }
    turnUsed = false;
    nextTurn();
    checkSoon();
  }

  private void disconnectStuckClients() {
    long nowMs = engine.nowMs();
    for (Intake intake : List.copyOf(open)) {
      if (!isCrowded() || engine.isCongested() || intake.bytes() == 0 || waiting.contains(intake)) {
        stuckSinceMs.remove(intake);
      } else if (nowMs - stuckSinceMs.computeIfAbsent(intake, first -> nowMs) >= PATIENCE_MS) {
        LOG.warn("Disconnecting {}, whose unfinished requests hold up the others", intake);
        intake.disconnect();
      }
    }
  }
}
