package io.sluice.broker.http;

import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Port;
import io.sluice.broker.metrics.Metrics;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves {@code /metrics}, {@code /health} and {@code /ready}. */
public final class HttpPort implements Port {
  private static final Logger LOG = LoggerFactory.getLogger(HttpPort.class);

  private static final String PLAIN_TEXT = "text/plain; charset=utf-8";
  private static final int IDLE_TIMEOUT_SECONDS = 120;

  private final Engine engine;
  private final HttpServer server;
  private final Metrics metrics;
  private int connections;

  public HttpPort(Vertx vertx, Engine engine) {
    this.engine = engine;
    this.metrics = new Metrics(vertx, engine);
    this.server =
        vertx
            .createHttpServer(new HttpServerOptions().setIdleTimeout(IDLE_TIMEOUT_SECONDS))
            .exceptionHandler(HttpPort::connectionFailed)
            .connectionHandler(this::opened)
            .requestHandler(this::route);
    engine.openConnections().report("http", () -> connections);
  }

  @Override
  public Future<Integer> listen(String host, int port) {
    return server.listen(port, host).map(HttpServer::actualPort);
  }

  @Override
  public Future<Void> close() {
    return server.close();
  }

  private void opened(HttpConnection connection) {
    connections++;
    connection.exceptionHandler(HttpPort::connectionFailed).closeHandler(closed -> connections--);
  }

  private static void connectionFailed(Throwable cause) {
    LOG.debug("An HTTP connection failed", cause);
  }

  private void route(HttpServerRequest request) {
    HttpServerResponse response =
        request
            .response()
            .putHeader(HttpHeaders.CONTENT_TYPE, PLAIN_TEXT)
            .putHeader("X-Content-Type-Options", "nosniff");
    if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
      response.setStatusCode(405).putHeader(HttpHeaders.ALLOW, "GET, HEAD").end("Use GET.\n");
      return;
    }
    switch (String.valueOf(request.path())) {
      case "/metrics" -> metrics.scrape(request);
      case "/health", "/ready" -> engine.whenDurable(() -> response.end("ok\n"));
      default -> response.setStatusCode(404).end("Try /metrics, /health or /ready.\n");
    }
  }
}
