package io.sluice.broker.resp;

import io.sluice.broker.access.Logins;
import io.sluice.broker.access.Peer;
import io.sluice.broker.engine.Engine;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The connected clients, and the bound on the memory that their requests hold together. Past it the
 * client that holds the most is disconnected. Confined to the loop.
 */
final class Clients {
  private static final Logger LOG = LoggerFactory.getLogger(Clients.class);

  long commandsRun;
  long errorReplies;
  long refusedConnections;
  long evictions;
  long bytesReceived;
  long bytesSent;

  private final Engine engine;
  private final Logins logins;
  private final RespWriter.Spares spares = new RespWriter.Spares();
  private final Map<Long, Client> byId = new LinkedHashMap<>();
  private long lastId;
  private long inputBytes;

  Clients(Engine engine, Logins logins) {
    this.logins = logins;
    this.engine = engine;
  }

  Client connect(Client.Wire wire, Peer peer) {
    RespWriter out = new RespWriter(spares, engine.limits().replyBytes());
    Client client = new Client(++lastId, engine, wire, peer, out);
    client.logInAs(logins.withoutPassword(peer));
    byId.put(client.id, client);
    return client;
  }

  void disconnect(Client client) {
    byId.remove(client.id);
    client.disconnected();
  }

  @Nullable Client get(long id) {
    return byId.get(id);
  }

  /** Returns a live view, oldest first. */
  Collection<Client> all() {
    return byId.values();
  }

  long everConnected() {
    return lastId;
  }

  /** Notes a change in one client's {@link Client.Wire#inputBytes}. */
  void chargeInput(long change) {
    inputBytes += change;
    if (change > 0 && inputBytes > engine.limits().requestBytes()) {
      Client.Wire largest =
          Collections.max(all(), Comparator.comparingLong(each -> each.wire.inputBytes())).wire;
      LOG.warn(
          "Disconnecting {}, whose unfinished requests take {} bytes. All clients' may take {}",
          largest.remoteAddress(),
          largest.inputBytes(),
          engine.limits().requestBytes());
      evictions++;
      largest.abort();
    }
  }
}
