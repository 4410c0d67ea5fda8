package io.sluice.broker.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.sluice.broker.access.JsonApi;
import io.sluice.broker.access.Logins;
import io.sluice.broker.access.Tls;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Port;
import io.sluice.protocol.Http2;
import io.sluice.protocol.Limits;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.ServerSSLOptions;
import io.vertx.grpc.common.GrpcHeaderNames;
import io.vertx.grpc.server.GrpcProtocol;
import io.vertx.grpc.server.GrpcServer;
import io.vertx.grpc.server.GrpcServerOptions;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the {@code sluice.v1} services, with reflection and health. */
public final class GrpcPort implements Port {
  private static final Logger LOG = LoggerFactory.getLogger(GrpcPort.class);

  private static final int MAX_CALLS_PER_CONNECTION = 256;

  private final Seats seats = new Seats();
  private final Intakes intakes;
  private final GrpcServer grpc;
  private final HttpServer server;
  private final JsonApi json;

  public GrpcPort(Vertx vertx, Engine engine, Logins logins, @Nullable ServerSSLOptions tls) {
    List<ServiceDescriptor> services =
        List.of(
            BrokerService.DESCRIPTOR,
            AdminService.DESCRIPTOR,
            BackupService.DESCRIPTOR,
            ImportService.DESCRIPTOR,
            UserService.DESCRIPTOR,
            HealthService.DESCRIPTOR,
            ReflectionService.DESCRIPTOR);
    intakes = new Intakes(engine);
    // gRPC-Web would let pages in the operator's browser reach the broker.
    grpc =
        new MeteredServer(
            vertx,
            new GrpcServerOptions()
                .setMaxMessageSize(Limits.MAX_RPC_BYTES)
                .removeEnabledProtocol(GrpcProtocol.WEB)
                .removeEnabledProtocol(GrpcProtocol.WEB_TEXT)
                .removeEnabledProtocol(GrpcProtocol.TRANSCODING),
            intakes,
            services);
    Connections connections = new Connections(engine, logins, intakes);
    Methods.Factory methods = new Methods.Factory(engine, connections, grpc, new HashMap<>());
    new BrokerService(engine, seats).bind(methods);
    new AdminService(engine).bind(methods);
    new BackupService(engine).bind(methods);
    ImportService.bind(engine, methods);
    new UserService(engine, logins).bind(methods);
    new HealthService(engine, services).bind(methods);
    new ReflectionService(services).bind(methods);

    json = new JsonMethods(vertx, engine, methods.unary());
    HttpServerOptions options =
        new HttpServerOptions()
            .setTcpKeepAlive(true)
            .setHttp2ConnectionWindowSize(Http2.CONNECTION_WINDOW_BYTES)
            // Clients cancel long polls as a matter of course; the default allows 7 a second.
            .setHttp2RstFloodMaxRstFramePerWindow(30_000)
            .setInitialSettings(Http2.settings().setMaxConcurrentStreams(MAX_CALLS_PER_CONNECTION));
    Tls.apply(tls, engine.limits(), options);
    options.setUseAlpn(tls != null).setAlpnVersions(List.of(HttpVersion.HTTP_2));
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
  public Future<?> renewTls(ServerSSLOptions tls) {
    return server.updateSSLOptions(tls.copy());
  }

  public JsonApi jsonApi() {
    return json;
  }

  @Override
  public Future<Void> close() {
    seats.close();
    intakes.stop();
    return server
        .shutdown(DRAIN_MS, TimeUnit.MILLISECONDS)
        .andThen(drained -> intakes.disconnectAll());
  }

  private void route(HttpServerRequest request) {
    // Only browsers send this, and over TLS a browser speaks HTTP/2.
    if (request.headers().contains(HttpHeaders.ORIGIN)) {
      request.response().setStatusCode(403).end();
      return;
    }
    // Without this header Vert.x throws on a compressed message, and then buffers without end.
    if (!request.headers().contains(GrpcHeaderNames.GRPC_ENCODING)) {
      request.headers().set(GrpcHeaderNames.GRPC_ENCODING, "identity");
    }
    grpc.handle(request);
  }
}
