package io.sluice.broker.grpc;

import io.sluice.broker.access.BasicLogin;
import io.sluice.broker.access.Login;
import io.sluice.broker.access.Logins;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Outbox;
import io.sluice.broker.engine.Outboxes;
import io.sluice.protocol.Http2;
import io.vertx.core.Future;
import io.vertx.core.http.HttpConnection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The open gRPC connections, each with its login and the outbox that its unary calls share. */
final class Connections {
  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

  private record Open(Outbox outbox, BasicLogin login) {}

  private final Outboxes outboxes;
  private final Logins logins;
  private final Intakes intakes;
  private final int maxConnections;
  private final Map<HttpConnection, Open> open = new HashMap<>();

  Connections(Engine engine, Logins logins, Intakes intakes) {
    this.logins = logins;
    engine.openConnections().report("grpc", open::size);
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
    open.put(connection, newOpen(connection));
    connection.closeHandler(ignored -> open.remove(connection));
  }

  Outbox sharedOutbox(HttpConnection connection) {
    return stateOf(connection).outbox;
  }

  Future<Login> logIn(HttpConnection connection, @Nullable String authorization) {
    return stateOf(connection).login.of(authorization);
  }

  private Open stateOf(HttpConnection connection) {
    Open state = open.get(connection);
    return state != null ? state : newOpen(connection);
  }

  private Open newOpen(HttpConnection connection) {
    return new Open(newOutbox(connection), new BasicLogin(logins, connection));
  }

  Outbox newOutbox(HttpConnection connection) {
    return outboxes.open(() -> Http2.abort(connection));
  }
}
