package io.sluice.broker.resp;

import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Loop;
import io.sluice.broker.engine.Outbox;
import io.sluice.protocol.Payloads;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One Redis client. Its commands run as they arrive, without waiting for the disk, and the replies
 * to all that one read brought pass the reply gate together. Confined to the loop.
 *
 * <p>When too many replies are unread, its commands wait; when too many commands wait, its socket
 * is not read. The second step comes late because many clients write a whole pipeline before they
 * read, and because only reading reveals that a blocked client has gone.
 */
final class RespConnection implements Client {
  private static final Logger LOG = LoggerFactory.getLogger(RespConnection.class);

  private static final int MAX_WAITING_INPUT_BYTES = RespParser.MAX_COMMAND_BYTES;
  private static final long JAM_MS = 10_000;

  /** A large reply goes in pieces, so that a client that reads it slowly is seen to be reading. */
  private static final int SLICE_BYTES = 256 << 10;

  private final Engine engine;
  private final NetSocket socket;
  private final Runnable abort;
  private final RespParser parser = new RespParser();
  private final RespWriter out;
  private final Outbox outbox;
  private final Runnable currentCommand;
  private final Runnable resume = this::resumeIfStalled;
  private Loop.Timer jamCheck = Loop.Timer.NONE;
  private @Nullable Runnable onDisconnectWhileBlocked;
  private boolean stalled;
  private boolean paused;
  private boolean inputEnded;
  private boolean closed;

  RespConnection(Engine engine, Commands commands, NetSocket socket, Runnable abort) {
    this.engine = engine;
    this.socket = socket;
    this.abort = abort;
    this.out = new RespWriter(engine.limits().replyBytes());
    this.outbox = engine.outboxes().open(abort);
    this.currentCommand = () -> commands.execute(parser.arguments(), this);
  }

  void received(Buffer buffer) {
    if (!closed) {
      ByteBuffer bytes = Payloads.view(buffer);
      parser.feed(bytes.array(), bytes.arrayOffset(), bytes.remaining());
      runCommands();
    }
  }

  /** The client will send no more. It may have gone, or may be waiting for its replies. */
  void inputEnded() {
    inputEnded = true;
    runCommands();
  }

  void disconnected() {
    closed = true;
    jamCheck.cancel();
    if (onDisconnectWhileBlocked != null) {
      onDisconnectWhileBlocked.run();
    }
  }

  @Override
  public RespWriter out() {
    return out;
  }

  @Override
  public void block(Runnable onDisconnect) {
    onDisconnectWhileBlocked = onDisconnect;
  }

  @Override
  public void unblock() {
    onDisconnectWhileBlocked = null;
    flush();
    resumeIfStalled();
  }

  private void runCommands() {
    if (closed) {
      return;
    }
    try {
      while (mayRun() && parser.next()) {
        engine.run(currentCommand);
      }
    } catch (RespError notResp) {
      out.error(notResp.text());
      closeAfterReplies();
      return;
    } catch (RuntimeException bug) {
      // Half a reply may have been written, so nothing more on this connection can be trusted.
      disconnected();
      abort.run();
      throw bug;
    }
    stalled = !mayRun() && parser.bufferedBytes() > 0;
    if (inputEnded && (onDisconnectWhileBlocked != null || (!stalled && !paused))) {
      closeAfterReplies();
      return;
    }
    if (stalled && engine.isCongested()) {
      engine.whenDurable(resume);
    }
    if (stalled && engine.outboxes().isFull()) {
      engine.outboxes().whenRoom(resume);
    }
    flush();
    setPaused(stalled && parser.bufferedBytes() > MAX_WAITING_INPUT_BYTES);
  }

  private boolean mayRun() {
    return onDisconnectWhileBlocked == null
        && outbox.bytes() + out.length() < engine.limits().replyBytes() / 8
        && !engine.isCongested()
        && !engine.outboxes().isFull();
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
          "Disconnecting {}, which keeps sending commands and reads no replies",
          socket.remoteAddress());
      abort.run();
    } else {
      jamCheck = engine.loop().schedule(JAM_MS / 10, this::checkForJam);
    }
  }

  private void flush() {
    if (out.length() == 0) {
      return;
    }
    Buffer replies = out.take();
    for (int from = 0; from < replies.length(); from += SLICE_BYTES) {
      Buffer slice = replies.slice(from, Math.min(replies.length(), from + SLICE_BYTES));
      outbox.send(
          slice.length(),
          onFinished -> socket.write(slice).onComplete(written -> onFinished.run()),
          resume);
    }
  }

  private void closeAfterReplies() {
    disconnected();
    flush();
    engine.whenDurable(socket::close);
  }
}
