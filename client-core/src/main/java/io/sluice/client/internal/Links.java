package io.sluice.client.internal;

import io.netty.handler.ssl.NotSslRecordException;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.SocketAddress;
import io.vertx.grpc.client.GrpcClientRequest;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;

/** A channel's connections, and which server the next one goes to. Confined to its thread. */
final class Links {
  /** Covers the HTTP/2 handshake too, which Vert.x would wait on for ever. */
  private static final long CONNECT_TIMEOUT_MS = 5_000;

  private final Channel channel;
  private final Vertx vertx;
  private final List<SocketAddress> servers;
  private final Endpoint endpoint;
  private final List<Link> links = new ArrayList<>();
  private int serverIndex;

  Links(Channel channel, Vertx vertx, Endpoint endpoint) {
    this.channel = channel;
    this.vertx = vertx;
    this.servers = endpoint.url().servers();
    this.endpoint = endpoint;
  }

  int serverCount() {
    return servers.size();
  }

  /** Opens a call. If its server cannot be reached, the next call tries the next server. */
  void open(
      Rpc rpc,
      Exchange.Listener listener,
      Consumer<Exchange> onOpen,
      Consumer<SluiceException> onUnreachable) {
    if (channel.isShutDown()) {
      return;
    }
    Link link = linkWithRoom();
    Promise<GrpcClientRequest<Buffer, Buffer>> opened = Promise.promise();
    Channel.Timer timeout =
        channel.schedule(
            CONNECT_TIMEOUT_MS, () -> opened.tryFail("no answer in " + CONNECT_TIMEOUT_MS + " ms"));
    opened
        .future()
        .andThen(result -> timeout.cancel())
        .onSuccess(call -> onOpen.accept(new Exchange(channel, link, call, listener)))
        .onFailure(
            cause -> {
              drop(link);
              String problem =
                  "Cannot reach the broker at %s (%s).%s"
                      .formatted(link.server, deepest(cause).getMessage(), hintFor(cause));
              onUnreachable.accept(new SluiceException(Reason.UNAVAILABLE, false, problem, cause));
            });
    link.open(rpc).onSuccess(opened::tryComplete).onFailure(opened::tryFail);
  }

  /** A TLS handshake's own failure says only that it failed. */
  private static Throwable deepest(Throwable cause) {
    return (cause instanceof SSLException || cause instanceof CertificateException)
            && cause.getCause() != null
        ? deepest(cause.getCause())
        : cause;
  }

  /**
   * A broker that takes the connection and drops it at once most likely wants TLS of another kind.
   */
  private String hintFor(Throwable cause) {
    if (deepest(cause) instanceof NotSslRecordException) {
      return " If it has no TLS, use sluice://.";
    }
    if (deepest(cause) instanceof CertPathBuilderException) {
      return " Name its authority with trust(), or --ca-cert.";
    }
    if (cause instanceof ConnectException
        || cause instanceof UnknownHostException
        || cause instanceof SSLException) {
      return "";
    }
    return endpoint.url().tls()
        ? " It may need another client certificate."
        : " If it has TLS, use sluices://.";
  }

  void close() {
    List.copyOf(links).forEach(this::drop);
  }

  private Link linkWithRoom() {
    for (Link link : links) {
      if (link.hasRoom()) {
        return link;
      }
    }
    Link link = new Link(vertx, servers.get(serverIndex), endpoint);
    links.add(link);
    return link;
  }

  private void drop(Link link) {
    if (links.remove(link)) {
      link.close();
      serverIndex = (servers.indexOf(link.server) + 1) % servers.size();
    }
  }
}
