package io.sluice.broker.resp;

import io.sluice.broker.engine.Engine;
import io.sluice.protocol.Payloads;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One Redis client. Its commands run as they arrive, without waiting for the disk, and the replies
 * to all that one read brought pass the reply gate together. Confined to the loop.
 *
 * <p>When too many replies are unread, its commands wait; when too many commands wait, its socket
 * is not read. The second step comes late because many clients write a whole pipeline before they
 * read, and because only reading reveals that a blocked client has gone.
 */
final class RespConnection implements Client {
  private static final int MAX_UNSENT_BYTES = 16 << 20;
  private static final int MAX_WAITING_INPUT_BYTES = RespParser.MAX_COMMAND_BYTES;

  /** What a waiting write costs besides its bytes, so that small ones are bounded too. */
  private static final int WRITE_OVERHEAD_BYTES = 256;

  private final Engine engine;
  private final NetSocket socket;
  private final RespParser parser = new RespParser();
  private final RespWriter out = new RespWriter();
  private final Runnable currentCommand;
  private @Nullable Runnable onDisconnectWhileBlocked;
  private long unsentBytes;
  private boolean stalled;
  private boolean paused;
  private boolean closed;

  RespConnection(Engine engine, Commands commands, NetSocket socket) {
    this.engine = engine;
    this.socket = socket;
    this.currentCommand = () -> commands.execute(parser.arguments(), this);
  }

  void received(Buffer buffer) {
    if (!closed) {
      ByteBuffer bytes = Payloads.view(buffer);
      parser.feed(bytes.array(), bytes.arrayOffset(), bytes.remaining());
      runCommands();
    }
  }

  void disconnected() {
    closed = true;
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
      closed = true;
      socket.close();
      throw bug;
    }
    stalled = !mayRun() && parser.bufferedBytes() > 0;
    if (stalled && engine.isCongested()) {
      engine.whenDurable(this::resumeIfStalled);
    }
    setPaused(stalled && parser.bufferedBytes() > MAX_WAITING_INPUT_BYTES);
    flush();
  }

  private boolean mayRun() {
    return onDisconnectWhileBlocked == null
        && unsentBytes + out.length() < MAX_UNSENT_BYTES
        && !engine.isCongested();
  }

  private void resumeIfStalled() {
    if (stalled) {
      stalled = false;
      engine.loop().execute(this::runCommands);
    }
  }

  private void setPaused(boolean pause) {
    if (pause != paused) {
      paused = pause;
      if (pause) {
        socket.pause();
      } else {
        socket.resume();
      }
    }
  }

  private void flush() {
    if (out.length() == 0) {
      return;
    }
    byte[] replies = out.take();
    int cost = replies.length + WRITE_OVERHEAD_BYTES;
    unsentBytes += cost;
    engine.whenDurable(
        () ->
            socket
                .write(Payloads.wrap(replies, 0, replies.length))
                .onComplete(
                    written -> {
                      unsentBytes -= cost;
                      resumeIfStalled();
                    }));
  }

  private void closeAfterReplies() {
    closed = true;
    flush();
    engine.whenDurable(socket::close);
  }
}
