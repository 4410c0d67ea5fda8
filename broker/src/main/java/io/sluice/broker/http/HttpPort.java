package io.sluice.broker.http;

import io.sluice.broker.access.BasicLogin;
import io.sluice.broker.access.JsonApi;
import io.sluice.broker.access.Logins;
import io.sluice.broker.access.Tls;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Outbox;
import io.sluice.broker.engine.Port;
import io.sluice.protocol.Http2;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.ServerSSLOptions;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts connections for the console, its API, metrics and health checks. */
public final class HttpPort implements Port {
  private static final Logger LOG = LoggerFactory.getLogger(HttpPort.class);
  private static final int IDLE_TIMEOUT_SECONDS = 120;
  private static final int MAX_CONNECTIONS = 512;

  private final Engine engine;
  private final Logins logins;
  private final HttpServer server;
  private final Routes routes;

  /** In the order of their last requests. */
  private final Map<HttpConnection, Routes.Visitor> open = new LinkedHashMap<>(16, 0.75f, true);

  /**
   * @param hosts the names, besides localhost, that it answers to while there are no users
   */
  public HttpPort(
      Vertx vertx,
      Engine engine,
      Logins logins,
      @Nullable ServerSSLOptions tls,
      JsonApi api,
      Collection<String> hosts) {
    this.engine = engine;
    this.logins = logins;
    boolean needsCertificates = tls != null && tls.getClientAuth() == ClientAuth.REQUIRED;
    this.routes = new Routes(vertx, engine, logins, api, new Browsers(hosts), needsCertificates);
    // With HTTP/1.1 alone, a connection has one request at a time.
    HttpServerOptions options =
        new HttpServerOptions()
            .setIdleTimeout(IDLE_TIMEOUT_SECONDS)
            .setHttp2ClearTextEnabled(false);
    Tls.apply(tls == null ? null : openToProbes(tls), engine.limits(), options);
    this.server =
        vertx
            .createHttpServer(options)
            .exceptionHandler(HttpPort::connectionFailed)
            .connectionHandler(this::opened)
            .requestHandler(this::answer);
    engine.openConnections().report("http", open::size);
  }

  /**
   * A health check has no certificate, so {@link Routes} demands one and the handshake does not.
   */
  private static ServerSSLOptions openToProbes(ServerSSLOptions tls) {
    return tls.copy()
        .setClientAuth(
            tls.getClientAuth() == ClientAuth.NONE ? ClientAuth.NONE : ClientAuth.REQUEST);
  }

  @Override
  public Future<Integer> listen(String host, int port) {
    return server.listen(port, host).map(HttpServer::actualPort);
  }

  @Override
  public Future<?> renewTls(ServerSSLOptions tls) {
    return server.updateSSLOptions(openToProbes(tls));
  }

  @Override
  public Future<Void> close() {
    return server.close();
  }

  private void opened(HttpConnection connection) {
    connection.exceptionHandler(HttpPort::connectionFailed);
    if (open.size() >= MAX_CONNECTIONS) {
      // Refusing the new one would let idle connections keep a health check out.
      HttpConnection idlest = open.keySet().iterator().next();
      open.remove(idlest);
      Http2.abort(idlest);
    }
    Outbox outbox = engine.outboxes().open(() -> Http2.abort(connection));
    open.put(connection, new Routes.Visitor(new BasicLogin(logins, connection), outbox));
    connection.closeHandler(closed -> open.remove(connection));
  }

  private void answer(HttpServerRequest request) {
    Routes.Visitor visitor = open.get(request.connection());
    if (visitor != null) {
      routes.answer(request, visitor);
    }
  }

  private static void connectionFailed(Throwable cause) {
    LOG.debug("An HTTP connection failed", cause);
  }
}
