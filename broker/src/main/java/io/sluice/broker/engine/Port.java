package io.sluice.broker.engine;

import io.vertx.core.Future;

/** A way in to the engine. It is created, started and closed on the engine's loop. */
public interface Port {
  /** Starts listening, and yields the port's number. */
  Future<Integer> listen(String host, int port);

  /** Stops listening, and closes the connections. */
  Future<Void> close();
}
