package io.sluice.broker.resp;

import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Port;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts Redis clients. */
public final class RespPort implements Port {
  private static final Logger LOG = LoggerFactory.getLogger(RespPort.class);

  private static final int MAX_CONNECTIONS = 10_000;

  private final Engine engine;
  private final Commands commands;
  private final NetServer server;
  private int connections;

  public RespPort(Vertx vertx, Engine engine) {
    this.engine = engine;
    this.commands = new Commands(engine);
    this.server =
        vertx
            .createNetServer(new NetServerOptions().setTcpKeepAlive(true))
            .connectHandler(this::accept);
  }

  @Override
  public Future<Integer> listen(String host, int port) {
    return server.listen(port, host).map(NetServer::actualPort);
  }

  @Override
  public Future<Void> close() {
    return server.close();
  }

  private void accept(NetSocket socket) {
    socket.exceptionHandler(e -> LOG.debug("A RESP connection failed", e));
    if (connections >= MAX_CONNECTIONS) {
      socket.end(Buffer.buffer("-ERR max number of clients reached\r\n"));
      return;
    }
    connections++;
    NetSocketInternal netty = (NetSocketInternal) socket;
    RespConnection connection = new RespConnection(engine, commands, socket, () -> abort(netty));
    // A client such as netcat may end its input and still wait for the replies.
    netty
        .channelHandlerContext()
        .channel()
        .config()
        .setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    netty.eventHandler(
        event -> {
          if (event instanceof ChannelInputShutdownEvent) {
            connection.inputEnded();
          }
        });
    socket.handler(connection::received);
    socket.closeHandler(
        ignored -> {
          connections--;
          connection.disconnected();
        });
  }

  /** Closes a socket at once. The public way first waits for the client to read. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private static void abort(NetSocketInternal socket) {
    socket.channelHandlerContext().close();
  }
}
