package io.sluice.broker.grpc;

import io.vertx.core.http.HttpConnection;
import java.util.HashMap;
import java.util.Map;

/** The open gRPC connections, and how far behind each is in reading its unary replies. */
final class Connections {
  private static final int MAX_CONNECTIONS = 10_000;

  private final Map<HttpConnection, Backlog> open = new HashMap<>();

  void opened(HttpConnection connection) {
    if (open.size() >= MAX_CONNECTIONS) {
      connection.close();
      return;
    }
    open.put(connection, new Backlog());
    connection.closeHandler(ignored -> open.remove(connection));
  }

  Backlog backlogOf(HttpConnection connection) {
    Backlog backlog = open.get(connection);
    return backlog != null ? backlog : new Backlog();
  }

  /** The bytes of replies that wait for the disk or for the client to read. */
  static final class Backlog {
    long bytes;
  }
}
