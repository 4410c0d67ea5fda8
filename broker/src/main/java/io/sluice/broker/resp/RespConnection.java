package io.sluice.broker.resp;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.sluice.broker.access.Peer;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Loop;
import io.sluice.broker.engine.Outbox;
import io.sluice.protocol.Sockets;
import io.vertx.core.internal.net.NetSocketInternal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One Redis client's socket. Its commands run as they arrive, without waiting for the disk, and the
 * replies to all that one read brought pass the reply gate together. Confined to the loop.
 *
 * <p>When too many replies are unread, its commands wait; when too many commands wait, its socket
 * is not read. The second step comes late because many clients write a whole pipeline before they
 * read.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class RespConnection implements Client.Wire {
  private static final Logger LOG = LoggerFactory.getLogger(RespConnection.class);

  private static final long JAM_MS = 10_000;
  private static final int MAX_BYTES_BEFORE_LOGIN = 16 << 10;

  /** A large reply goes in pieces, so that a client that reads it slowly is seen to be reading. */
  private static final int SLICE_BYTES = 256 << 10;

  private final Engine engine;
  private final Clients clients;
  private final NetSocketInternal socket;
  private final ChannelHandlerContext channel;
  private final RespParser parser;
  private final Client client;
  private final RespWriter out;
  private final Outbox outbox;
  private final Runnable currentCommand;
  private final Runnable resume = this::resumeIfStalled;
  private Loop.Timer jamCheck = Loop.Timer.NONE;
  private long inputBytes;
  private boolean stalled;
  private boolean paused;
  private boolean inputEnded;
  private boolean quitting;
  private boolean closed;

  RespConnection(Engine engine, Clients clients, Dispatcher dispatcher, NetSocketInternal socket) {
    this.engine = engine;
    this.clients = clients;
    this.socket = socket;
    this.channel = socket.channelHandlerContext();
    this.parser = new RespParser(engine.limits().commandBytes());
    this.client = clients.connect(this, Peer.of(socket.remoteAddress(), socket.sslSession()));
    this.out = client.out();
    this.outbox = engine.outboxes().open(this::abort);
    this.currentCommand =
        () -> {
          Arguments args = client.putOff == null ? parser.arguments() : client.putOff;
          client.putOff = null;
          dispatcher.dispatch(args, client);
        };
  }

  /** Takes input. The array is free again when this returns. */
  void received(byte[] bytes, int length) {
    if (!closed) {
      clients.bytesReceived += length;
      parser.feed(bytes, length);
      runCommands();
    }
  }

  /** The client will send no more. It may have gone, or may be waiting for its replies. */
  void inputEnded() {
    inputEnded = true;
    runCommands();
  }

  void disconnected() {
    if (!closed) {
      closed = true;
      jamCheck.cancel();
      parser.discard();
      clients.disconnect(client);
      chargeInput(0);
    }
  }

  @Override
  public String remoteAddress() {
    return String.valueOf(socket.remoteAddress());
  }

  @Override
  public String localAddress() {
    return String.valueOf(socket.localAddress());
  }

  @Override
  public long inputBytes() {
    return inputBytes;
  }

  @Override
  public long outputBytes() {
    return outbox.bytes();
  }

  @Override
  public void unblocked() {
    flush();
    chargeInput(parser.memoryBytes() + client.memoryBytes());
    resumeIfStalled();
  }

  @Override
  public void runPutOff() {
    runCommands();
  }

  @Override
  public void closeAfterReplies() {
    quitting = true;
  }

  @Override
  public void hangUp() {
    disconnected();
    engine.whenDurable(this::closeWhenWritten);
  }

  /** Vert.x's own way to close first waits for the client to read. */
  @Override
  public void abort() {
    disconnected();
    Sockets.abort(channel);
  }

  private void runCommands() {
    if (closed) {
      return;
    }
    try {
      while (mayRun() && (client.putOff != null || parser.next())) {
        engine.run(currentCommand);
      }
      if (!client.isLoggedIn()
          && client.putOff == null
          && parser.bufferedBytes() > MAX_BYTES_BEFORE_LOGIN
          && mayRun()) {
        throw RespError.protocol(
            "a command before the login may take at most " + MAX_BYTES_BEFORE_LOGIN + " bytes");
      }
    } catch (RespError notResp) {
      out.beginReply();
      out.error(notResp);
      quitting = true;
    } catch (InlineCommand.HttpRequest e) {
      LOG.warn("Disconnecting {}, which sent an HTTP request to the RESP port", remoteAddress());
      quitting = true;
    } catch (RuntimeException bug) {
      // Half a reply may have been written, so nothing more on this connection can be trusted.
      out.recycle();
      abort();
      throw bug;
    }
    parser.keepRest();
    // A write that ends at once clears the field, and has this method run again later.
    boolean waiting = !mayRun() && (parser.bufferedBytes() > 0 || client.putOff != null);
    stalled = waiting;
    flush();
    if (quitting || (inputEnded && (client.blocked != null || (!waiting && !paused)))) {
      hangUp();
      return;
    }
    if (stalled && engine.isCongested()) {
      engine.whenDurable(resume);
    }
    if (stalled && engine.outboxes().isFull()) {
      engine.outboxes().whenRoom(resume);
    }
    boolean backedUp = waiting && parser.bufferedBytes() > engine.limits().commandBytes();
    if (backedUp && client.blocked != null) {
      // If it were not read, it could leave unnoticed and take a message with it.
      LOG.warn("Disconnecting {}, which keeps sending commands while blocked", remoteAddress());
      abort();
      return;
    }
    setPaused(backedUp);
    chargeInput(parser.memoryBytes() + client.memoryBytes());
  }

  private boolean mayRun() {
    return !engine.isStopped()
        && client.blocked == null
        && !client.waiter.isWaiting()
        && !client.isLoggingIn()
        && !quitting
        && outbox.bytes() + out.length() < engine.limits().replyBytes() / 8
        && !engine.isCongested()
        && !engine.outboxes().isFull();
  }

  private void chargeInput(long bytes) {
    long change = bytes - inputBytes;
    inputBytes = bytes;
    clients.chargeInput(change);
  }

  private void resumeIfStalled() {
    if (stalled) {
      stalled = false;
      engine.loop().execute(this::runCommands);
    }
  }

  private void setPaused(boolean pause) {
    if (pause == paused) {
      return;
    }
    paused = pause;
    if (pause) {
      socket.pause();
      checkForJam();
    } else {
      jamCheck.cancel();
      socket.resume();
      // Input that Vert.x held back comes first, and the end of the input may have passed it.
      engine.loop().execute(this::runCommands);
    }
  }

  /** A client that will not read until it has written everything would otherwise wait for ever. */
  private void checkForJam() {
    if (outbox.isStuckFor(JAM_MS)) {
      LOG.warn(
          "Disconnecting {}, which keeps sending commands and reads no replies", remoteAddress());
      abort();
    } else {
      jamCheck = engine.loop().schedule(JAM_MS / 10, this::checkForJam);
    }
  }

  private void flush() {
    clients.bytesSent += out.length();
    for (int from = 0; from < out.length(); from += SLICE_BYTES) {
      int length = Math.min(out.length() - from, SLICE_BYTES);
      ByteBuf slice = channel.alloc().directBuffer(length).writeBytes(out.array(), from, length);
      outbox.send(
          length,
          onFinished -> channel.writeAndFlush(slice).addListener(written -> onFinished.run()),
          resume);
    }
    out.recycle();
  }

  private void closeWhenWritten() {
    channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
  }
}
