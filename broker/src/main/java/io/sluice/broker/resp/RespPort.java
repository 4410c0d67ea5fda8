package io.sluice.broker.resp;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.sluice.broker.access.Logins;
import io.sluice.broker.access.Tls;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Port;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.ServerSSLOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts Redis clients. */
public final class RespPort implements Port {
  private static final Logger LOG = LoggerFactory.getLogger(RespPort.class);

  private final Engine engine;
  private final Clients clients;
  private final Dispatcher dispatcher;
  private final NetServer server;
  private final Map<NetSocketInternal, RespConnection> open = new HashMap<>();

  /** Every connection's input passes through this, and is mostly used up before the next comes. */
  private final byte[] input = new byte[64 << 10];

  private boolean closing;

  public RespPort(Vertx vertx, Engine engine, Logins logins, @Nullable ServerSSLOptions tls) {
    this.engine = engine;
    this.clients = new Clients(engine, logins);
    NetServerOptions options = new NetServerOptions().setTcpKeepAlive(true);
    Tls.apply(tls, engine.limits(), options);
    this.server = vertx.createNetServer(options);
    server.exceptionHandler(e -> LOG.debug("A RESP connection failed", e));
    this.dispatcher = new Dispatcher(engine, logins, clients, server::actualPort);
    server.connectHandler(this::accept);
    engine.openConnections().report("resp", open::size);
  }

  @Override
  public Future<Integer> listen(String host, int port) {
    return server.listen(port, host).map(NetServer::actualPort);
  }

  @Override
  public Future<?> renewTls(ServerSSLOptions tls) {
    return server.updateSSLOptions(tls);
  }

  @Override
  public Future<Void> close() {
    closing = true;
    open.values().forEach(RespConnection::disconnected);
    open.keySet().forEach(socket -> Farewell.begin(engine, socket.channelHandlerContext()));
    return server
        .shutdown(DRAIN_MS, TimeUnit.MILLISECONDS)
        .andThen(drained -> List.copyOf(open.values()).forEach(RespConnection::abort));
  }

  private void accept(NetSocket accepted) {
    NetSocketInternal socket = (NetSocketInternal) accepted;
    socket.exceptionHandler(e -> LOG.debug("A RESP connection failed", e));
    if (closing) {
      socket.close();
      return;
    }
    if (open.size() >= engine.limits().connections()) {
      clients.refusedConnections++;
      socket.end(Buffer.buffer("-ERR max number of clients reached\r\n"));
      return;
    }
    RespConnection connection = new RespConnection(engine, clients, dispatcher, socket);
    open.put(socket, connection);
    // A client such as netcat may end its input and still wait for the replies.
    socket
        .channelHandlerContext()
        .channel()
        .config()
        .setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    socket.eventHandler(
        event -> {
          if (event instanceof ChannelInputShutdownEvent
              || event instanceof SslCloseCompletionEvent) {
            connection.inputEnded();
          }
        });
    socket.messageHandler(message -> pass((ByteBuf) message, connection));
    socket.closeHandler(
        ignored -> {
          open.remove(socket);
          connection.disconnected();
        });
  }

  private void pass(ByteBuf message, RespConnection connection) {
    try {
      while (message.isReadable()) {
        int length = Math.min(message.readableBytes(), input.length);
        message.readBytes(input, 0, length);
        connection.received(input, length);
      }
    } finally {
      message.release();
    }
  }
}
