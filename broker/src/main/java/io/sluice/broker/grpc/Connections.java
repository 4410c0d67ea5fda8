package io.sluice.broker.grpc;

import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Outbox;
import io.sluice.broker.engine.Outboxes;
import io.sluice.protocol.Http2;
import io.vertx.core.http.HttpConnection;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The open gRPC connections, each with the outbox that its unary calls share. */
final class Connections {
  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

  private final Outboxes outboxes;
  private final Intakes intakes;
  private final int maxConnections;
  private final Map<HttpConnection, Outbox> open = new HashMap<>();

  Connections(Engine engine, Intakes intakes) {
    this.outboxes = engine.outboxes();
    this.intakes = intakes;
    this.maxConnections = engine.limits().grpcConnections();
  }

  void opened(HttpConnection connection) {
    connection.exceptionHandler(e -> LOG.debug("A gRPC connection failed", e));
    if (open.size() >= maxConnections) {
      Http2.abort(connection);
      return;
    }
    intakes.opened(connection);
    open.put(connection, newOutbox(connection));
    connection.closeHandler(ignored -> open.remove(connection));
  }

  Outbox sharedOutbox(HttpConnection connection) {
    Outbox outbox = open.get(connection);
    return outbox != null ? outbox : newOutbox(connection);
  }

  Outbox newOutbox(HttpConnection connection) {
    return outboxes.open(() -> Http2.abort(connection));
  }
}
