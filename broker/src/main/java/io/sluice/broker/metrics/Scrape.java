package io.sluice.broker.metrics;

import io.sluice.broker.access.Logins;
import io.sluice.broker.engine.Engine;
import io.sluice.protocol.Http2;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One answer. A chunk is made only when the socket has taken the last. Confined to the loop. */
final class Scrape {
  private static final Logger LOG = LoggerFactory.getLogger(Scrape.class);

  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";
  private static final Pattern TAKES_GZIP =
      Pattern.compile("\\bgzip\\b(?!\\s*;\\s*q=0(?![.0]*[1-9]))", Pattern.CASE_INSENSITIVE);

  /** Other scrapes may be waiting for this one's turn. */
  private static final long CHUNK_PATIENCE_SECONDS = 5;

  private static final long PATIENCE_SECONDS = 60;

  private final HttpConnection connection;
  private final HttpServerResponse response;
  private final WorkerExecutor renderer;
  private final boolean gzip;
  private final long startNanos = System.nanoTime();
  private final Promise<Void> over = Promise.promise();

  Scrape(HttpServerRequest request, WorkerExecutor renderer) {
    this.connection = request.connection();
    this.response = request.response();
    this.renderer = renderer;
    this.gzip =
        request.headers().getAll(HttpHeaders.ACCEPT_ENCODING).stream()
            .anyMatch(TAKES_GZIP.asPredicate());
  }

  /** The future succeeds when the scrape holds nothing any more, however it has ended. */
  Future<Void> run(Engine engine, Logins logins) {
    Survey.take(engine, logins)
        .compose(pieces -> renderer.executeBlocking(() -> new ScrapeBody(pieces, gzip), false))
        .onSuccess(
            body -> {
              over.future().onComplete(ended -> body.close());
              render(body);
            })
        .onFailure(this::fail);
    return over.future();
  }

  private void render(ScrapeBody body) {
    renderer
        .executeBlocking(body::nextChunk, false)
        .onFailure(this::fail)
        .onSuccess(
            chunk ->
                Future.succeededFuture(chunk)
                    .compose(bytes -> write(bytes, body.hasMore()))
                    .timeout(CHUNK_PATIENCE_SECONDS, TimeUnit.SECONDS)
                    .onFailure(gone -> cut())
                    .onSuccess(taken -> proceed(body)));
  }

  private Future<Void> write(Buffer chunk, boolean more) {
    if (!response.headWritten()) {
      response.setChunked(more).putHeader(HttpHeaders.CONTENT_TYPE, PROMETHEUS_TEXT);
      response.putHeader(HttpHeaders.VARY, HttpHeaders.ACCEPT_ENCODING);
      if (gzip) {
        response.putHeader(HttpHeaders.CONTENT_ENCODING, "gzip");
      }
    }
    return more ? response.write(chunk) : response.end(chunk);
  }

  private void proceed(ScrapeBody body) {
    if (!body.hasMore()) {
      over.complete();
    } else if (System.nanoTime() - startNanos > TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
      cut();
    } else {
      render(body);
    }
  }

  private void fail(Throwable cause) {
    LOG.error("A scrape failed", cause);
    if (response.headWritten() || response.closed()) {
      cut();
    } else {
      over.complete();
      response.setStatusCode(500).end("The scrape failed. See the broker's log.\n");
    }
  }

  /** The client must not take a part for the whole. */
  private void cut() {
    over.complete();
    Http2.abort(connection);
  }
}
