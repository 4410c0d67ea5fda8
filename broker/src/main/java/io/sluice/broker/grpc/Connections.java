package io.sluice.broker.grpc;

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

  private static final int MAX_CONNECTIONS = 10_000;

  private final Outboxes outboxes;
  private final Map<HttpConnection, Outbox> open = new HashMap<>();

  Connections(Outboxes outboxes) {
    this.outboxes = outboxes;
  }

  void opened(HttpConnection connection) {
    connection.exceptionHandler(e -> LOG.debug("A gRPC connection failed", e));
    if (open.size() >= MAX_CONNECTIONS) {
      connection.close();
      return;
    }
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
