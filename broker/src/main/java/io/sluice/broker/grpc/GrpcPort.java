package io.sluice.broker.grpc;

import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Port;
import io.sluice.protocol.Http2;
import io.sluice.protocol.Limits;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.grpc.common.GrpcHeaderNames;
import io.vertx.grpc.health.HealthService;
import io.vertx.grpc.reflection.ReflectionService;
import io.vertx.grpc.server.GrpcProtocol;
import io.vertx.grpc.server.GrpcServer;
import io.vertx.grpc.server.GrpcServerOptions;
import io.vertx.grpc.server.Service;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the {@code sluice.v1} services, with reflection and health. */
public final class GrpcPort implements Port {
  private static final Logger LOG = LoggerFactory.getLogger(GrpcPort.class);

  private static final int MAX_CALLS_PER_CONNECTION = 256;

  /** Vert.x unzips requests to its own services without a bound, so theirs are kept tiny. */
  private static final int MAX_STANDARD_REQUEST_BYTES = 4096;

  private final GrpcServer sluice;
  private final GrpcServer standard;
  private final HttpServer server;

  public GrpcPort(Vertx vertx, Engine engine) {
    Connections connections = new Connections();
    List<Service> services =
        List.of(
            new BrokerService(engine).bind(connections),
            new AdminService(engine).bind(connections));
    sluice = grpcServer(vertx, Limits.MAX_RPC_BYTES, services);
    // Reflection and health describe the services of the server that they are on.
    standard =
        grpcServer(vertx, MAX_STANDARD_REQUEST_BYTES, services)
            .addService(ReflectionService.v1())
            .addService(HealthService.create(vertx));
    HttpServerOptions options =
        new HttpServerOptions()
            .setTcpKeepAlive(true)
            .setHttp2ConnectionWindowSize(Http2.CONNECTION_WINDOW_BYTES)
            // Clients cancel long polls as a matter of course; the default allows 7 a second.
            .setHttp2RstFloodMaxRstFramePerWindow(30_000)
            .setInitialSettings(Http2.settings().setMaxConcurrentStreams(MAX_CALLS_PER_CONNECTION));
    server =
        vertx
            .createHttpServer(options)
            .connectionHandler(connections::opened)
            .exceptionHandler(e -> LOG.debug("A gRPC connection failed", e))
            .requestHandler(this::route);
  }

  @Override
  public Future<Integer> listen(String host, int port) {
    return server.listen(port, host).map(HttpServer::actualPort);
  }

  @Override
  public Future<Void> close() {
    return server.close();
  }

  private static GrpcServer grpcServer(Vertx vertx, int maxRequestBytes, List<Service> services) {
    // gRPC-Web would let pages in the operator's browser reach the broker.
    GrpcServerOptions options =
        new GrpcServerOptions()
            .setMaxMessageSize(maxRequestBytes)
            .removeEnabledProtocol(GrpcProtocol.WEB)
            .removeEnabledProtocol(GrpcProtocol.WEB_TEXT)
            .removeEnabledProtocol(GrpcProtocol.TRANSCODING);
    GrpcServer server = GrpcServer.server(vertx, options);
    services.forEach(server::addService);
    return server;
  }

  private void route(HttpServerRequest request) {
    // Without this header Vert.x throws on a compressed message, and then buffers without end.
    if (!request.headers().contains(GrpcHeaderNames.GRPC_ENCODING)) {
      request.headers().set(GrpcHeaderNames.GRPC_ENCODING, "identity");
    }
    String path = request.path();
    (path != null && path.startsWith("/sluice.") ? sluice : standard).handle(request);
  }
}
