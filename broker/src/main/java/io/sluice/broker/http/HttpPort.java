package io.sluice.broker.http;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Port;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves {@code /metrics}, {@code /health} and {@code /ready}. */
public final class HttpPort implements Port {
  private static final Logger LOG = LoggerFactory.getLogger(HttpPort.class);

  private static final String PLAIN_TEXT = "text/plain; charset=utf-8";
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";
  private static final int IDLE_TIMEOUT_SECONDS = 120;

  private final Vertx vertx;
  private final Engine engine;
  private final HttpServer server;

  /** The latest scrape, and the one that waits for it to end. */
  private Future<Buffer> current = Future.succeededFuture();

  private @Nullable Future<Buffer> queued;

  public HttpPort(Vertx vertx, Engine engine) {
    this.vertx = vertx;
    this.engine = engine;
    this.server =
        vertx
            .createHttpServer(new HttpServerOptions().setIdleTimeout(IDLE_TIMEOUT_SECONDS))
            .exceptionHandler(HttpPort::connectionFailed)
            .connectionHandler(
                connection -> connection.exceptionHandler(HttpPort::connectionFailed))
            .requestHandler(this::route);
  }

  @Override
  public Future<Integer> listen(String host, int port) {
    return server.listen(port, host).map(HttpServer::actualPort);
  }

  @Override
  public Future<Void> close() {
    return server.close();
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
      case "/metrics" ->
          nextScrape()
              .onSuccess(
                  text -> response.putHeader(HttpHeaders.CONTENT_TYPE, PROMETHEUS_TEXT).end(text))
              .onFailure(
                  e -> {
                    LOG.error("A scrape failed", e);
                    response.setStatusCode(500).end("The scrape failed. See the broker's log.\n");
                  });
      case "/health", "/ready" -> engine.whenDurable(() -> response.end("ok\n"));
      default -> response.setStatusCode(404).end("Try /metrics, /health or /ready.\n");
    }
  }

  /** Requests that arrive during a scrape share the next one, so scrapes cannot pile up. */
  private Future<Buffer> nextScrape() {
    if (current.isComplete() && queued == null) {
      current = scrape();
      return current;
    }
    if (queued == null) {
      queued =
          current.transform(
              ended -> {
                queued = null;
                current = scrape();
                return current;
              });
    }
    return queued;
  }

  private Future<Buffer> scrape() {
    BrokerGauges broker = BrokerGauges.of(engine);
    return GroupScrape.run(engine)
        .compose(groups -> vertx.executeBlocking(() -> render(groups, broker)));
  }

  /** A new registry each time holds exactly today's groups, and none that were deleted. */
  private static Buffer render(List<GroupGauges> all, BrokerGauges broker) {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    all.forEach(gauges -> gauges.registerIn(registry));
    broker.registerIn(registry);
    return Buffer.buffer(registry.scrape());
  }
}
