package io.sluice.broker.engine;

import io.vertx.core.Future;
import io.vertx.core.net.ServerSSLOptions;

/** A way in to the engine. It is created, started and closed on the engine's loop. */
public interface Port {
  /** How long clients have to read their last replies when a port closes. */
  long DRAIN_MS = 2_000;

  /** Starts listening, and yields the port's number. */
  Future<Integer> listen(String host, int port);

  /** Gives new connections other certificates. Those that are open go on. */
  Future<?> renewTls(ServerSSLOptions tls);

  /** Stops listening and running requests, and closes each connection after its last replies. */
  Future<Void> close();
}
