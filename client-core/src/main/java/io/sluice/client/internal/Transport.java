package io.sluice.client.internal;

import io.sluice.protocol.Http2;
import io.sluice.protocol.Limits;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import io.vertx.grpc.client.GrpcClient;
import io.vertx.grpc.client.GrpcClientOptions;
import io.vertx.grpc.client.impl.GrpcClientImpl;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** The Vert.x objects under a {@link Channel}, and their settings. */
final class Transport {
  private static final int CONNECT_TIMEOUT_MS = 5_000;

  /** Another connection opens only when the others are full of subscriptions and long polls. */
  private static final int MAX_CONNECTIONS = 64;

  final ContextInternal context;
  final GrpcClient grpc;
  private final Vertx vertx;
  private final boolean ownsVertx;
  private final HttpClient http;

  Transport(@Nullable Vertx shared) {
    ownsVertx = shared == null;
    vertx = shared != null ? shared : privateVertx();
    // The caller's own context might be a worker's, or end with its verticle.
    context = ((VertxInternal) vertx).createEventLoopContext();
    HttpClientOptions options =
        new HttpClientOptions()
            .setProtocolVersion(HttpVersion.HTTP_2)
            .setHttp2ClearTextUpgrade(false)
            .setConnectTimeout(CONNECT_TIMEOUT_MS)
            .setTcpKeepAlive(true)
            .setHttp2ConnectionWindowSize(Http2.CONNECTION_WINDOW_BYTES)
            .setInitialSettings(Http2.settings());
    http = vertx.createHttpClient(options, new PoolOptions().setHttp2MaxSize(MAX_CONNECTIONS));
    // The public builders take either a pool size or a message size, and both need raising.
    grpc =
        new GrpcClientImpl(
            vertx, new GrpcClientOptions().setMaxMessageSize(Limits.MAX_RPC_BYTES), http, false) {};
  }

  private static Vertx privateVertx() {
    return Vertx.vertx(
        new VertxOptions()
            .setEventLoopPoolSize(1)
            .setUseDaemonThread(true)
            .setFileSystemOptions(
                new FileSystemOptions()
                    .setClassPathResolvingEnabled(false)
                    .setFileCachingEnabled(false)));
  }

  CompletableFuture<@Nullable Void> close() {
    CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
    try {
      context.runOnContext(
          ignored ->
              (ownsVertx ? vertx.close() : http.close()).onComplete(r -> done.complete(null)));
    } catch (RejectedExecutionException sharedVertxClosedFirst) {
      done.complete(null);
    }
    return done;
  }
}
