package io.sluice.client.internal;

import io.sluice.protocol.Http2;
import io.sluice.protocol.Limits;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.grpc.client.GrpcClient;
import io.vertx.grpc.client.GrpcClientOptions;
import io.vertx.grpc.client.GrpcClientRequest;
import java.util.Map;

/**
 * One connection to one server, made again when it is lost. It has a Vert.x client to itself
 * because closing that is the only way to drop a connection whose handshake hangs.
 */
final class Link {
  /** Every HTTP/2 server and proxy should allow this many. Further calls get another link. */
  private static final int MAX_CALLS = 100;

  final SocketAddress server;
  private final GrpcClient grpc;
  private final Map<String, String> metadata;
  private int calls;

  /** Call this on the channel's thread: Vert.x closes the client with the context that made it. */
  Link(Vertx vertx, SocketAddress server, Endpoint endpoint) {
    this.metadata = endpoint.metadata();
    this.server = server;
    HttpClientOptions http =
        endpoint
            .secure(new HttpClientOptions())
            .setHttp2ClearTextUpgrade(false)
            .setTcpKeepAlive(true)
            .setHttp2ConnectionWindowSize(Http2.CONNECTION_WINDOW_BYTES)
            .setInitialSettings(Http2.settings());
    this.grpc =
        GrpcClient.client(
            vertx, new GrpcClientOptions().setMaxMessageSize(Limits.MAX_RPC_BYTES), http);
  }

  boolean hasRoom() {
    return calls < MAX_CALLS;
  }

  /** Opens a call, which counts until {@link #callEnded}. */
  Future<GrpcClientRequest<Buffer, Buffer>> open(Rpc rpc) {
    calls++;
    // A Vert.x that is closing makes the client throw, which composing turns into a failure.
    return Future.succeededFuture()
        .compose(ignored -> grpc.request(server))
        .map(
            call -> {
              metadata.forEach(call.headers()::set);
              return call.fullMethodName(rpc.fullName);
            });
  }

  void callEnded() {
    calls--;
  }

  void close() {
    grpc.close();
  }
}
