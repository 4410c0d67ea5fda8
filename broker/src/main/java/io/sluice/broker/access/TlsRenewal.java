package io.sluice.broker.access;

import io.sluice.broker.engine.Port;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.net.ServerSSLOptions;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives the ports new certificates when the files change. Files that do not fit change nothing. */
public final class TlsRenewal {
  private static final Logger LOG = LoggerFactory.getLogger(TlsRenewal.class);
  private static final long INTERVAL_MS = 1_000;

  private final Tls files;
  private final ServerSSLOptions first;

  /** Used by one worker at a time. */
  private volatile List<?> version;

  /** Reads the files. A bad one is an {@link IllegalArgumentException}. */
  public TlsRenewal(Tls files) {
    this.files = files;
    this.version = files.version();
    this.first = files.read();
  }

  public ServerSSLOptions first() {
    return first;
  }

  /** Call this on the loop. It goes on until Vert.x closes. */
  public void watch(Vertx vertx, List<Port> ports) {
    vertx.setTimer(
        INTERVAL_MS,
        timer ->
            vertx
                .executeBlocking(this::readIfChanged, false)
                .compose(tls -> tls.isEmpty() ? Future.succeededFuture() : renew(tls.get(), ports))
                .onFailure(
                    e ->
                        LOG.warn(
                            "The TLS files have changed, and the earlier ones stay in use: {}",
                            e.getMessage()))
                .onComplete(done -> watch(vertx, ports)));
  }

  private Optional<ServerSSLOptions> readIfChanged() {
    List<?> now = files.version();
    if (now.equals(version)) {
      return Optional.empty();
    }
    version = now;
    return Optional.of(files.read());
  }

  private static Future<Void> renew(ServerSSLOptions tls, List<Port> ports) {
    return Future.all(ports.stream().map(port -> port.renewTls(tls)).toList())
        .onSuccess(done -> LOG.info("New connections use the changed TLS files"))
        .mapEmpty();
  }
}
