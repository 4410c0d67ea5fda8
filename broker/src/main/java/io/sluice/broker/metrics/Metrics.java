package io.sluice.broker.metrics;

import io.sluice.broker.access.Logins;
import io.sluice.broker.engine.Engine;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.http.HttpServerRequest;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Gives scrapes their turns, so that their memory and CPU time are bounded. Confined to the loop.
 */
public final class Metrics {
  /** With two, a client that has stopped reading holds up no other. */
  private static final int MAX_RUNNING = 2;

  private static final int MAX_WAITING = 64;

  private final Engine engine;
  private final Logins logins;
  private final WorkerExecutor renderer;
  private final Queue<HttpServerRequest> waiting = new ArrayDeque<>();
  private int running;

  public Metrics(Vertx vertx, Engine engine, Logins logins) {
    this.logins = logins;
    this.engine = engine;
    this.renderer = vertx.createSharedWorkerExecutor("sluice-metrics", 1);
  }

  /** Writes and ends the response, whatever happens. The caller has checked who is asking. */
  public void scrape(HttpServerRequest request) {
    waiting.removeIf(earlier -> earlier.response().closed());
    if (waiting.size() == MAX_WAITING) {
      request.response().setStatusCode(503).end("Too many scrapes are waiting. Try again.\n");
      return;
    }
    waiting.add(request);
    startNext();
  }

  private void startNext() {
    while (running < MAX_RUNNING && !waiting.isEmpty()) {
      HttpServerRequest request = waiting.remove();
      if (!request.response().closed()) {
        running++;
        new Scrape(request, renderer).run(engine, logins).onComplete(over -> ended());
      }
    }
  }

  private void ended() {
    running--;
    startNext();
  }
}
