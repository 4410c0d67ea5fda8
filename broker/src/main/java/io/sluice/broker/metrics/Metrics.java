package io.sluice.broker.metrics;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.sluice.broker.engine.Engine;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers scrapes. Confined to the loop. */
public final class Metrics {
  private static final Logger LOG = LoggerFactory.getLogger(Metrics.class);
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  private final Vertx vertx;
  private final Engine engine;

  /** The latest scrape, and the one that waits for it to end. */
  private Future<Buffer> current = Future.succeededFuture();

  private @Nullable Future<Buffer> queued;

  public Metrics(Vertx vertx, Engine engine) {
    this.vertx = vertx;
    this.engine = engine;
  }

  /** Writes and ends the response, whatever happens. The caller has checked who is asking. */
  public void scrape(HttpServerRequest request) {
    HttpServerResponse response = request.response();
    nextScrape()
        .onSuccess(text -> response.putHeader(HttpHeaders.CONTENT_TYPE, PROMETHEUS_TEXT).end(text))
        .onFailure(
            e -> {
              LOG.error("A scrape failed", e);
              response.setStatusCode(500).end("The scrape failed. See the broker's log.\n");
            });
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
