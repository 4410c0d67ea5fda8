package io.sluice.broker.grpc;

import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.sluice.broker.topic.BrokerException;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.server.GrpcServer;
import io.vertx.grpc.server.GrpcServerOptions;
import io.vertx.grpc.server.GrpcServerRequest;
import io.vertx.grpc.server.impl.GrpcServerImpl;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Vert.x's gRPC server, with every call counted in the {@link Intakes}. Confined to the loop. */
final class MeteredServer extends GrpcServerImpl {
  private final Intakes intakes;
  private final List<ServiceDescriptor> services;

  /** The request that is being routed. The gRPC request that is made from it does not show it. */
  private @Nullable HttpServerRequest routed;

  MeteredServer(
      Vertx vertx, GrpcServerOptions options, Intakes intakes, List<ServiceDescriptor> services) {
    super(vertx, options);
    this.intakes = intakes;
    this.services = services;
  }

  @Override
  public void handle(HttpServerRequest request) {
    routed = request;
    try {
      super.handle(request);
    } finally {
      routed = null;
    }
  }

  @Override
  public <Q, R> GrpcServer callHandler(
      ServiceMethod<Q, R> method, Handler<GrpcServerRequest<Q, R>> handler) {
    boolean unary =
        services.stream()
            .flatMap(service -> service.getMethods().stream())
            .filter(MethodDescriptor::isClientStreaming)
            .noneMatch(streaming -> streaming.getName().equals(method.methodName()));
    return super.callHandler(
        method,
        request -> {
          HttpServerRequest stream = Objects.requireNonNull(routed);
          BrokerException refusal = intakes.refusalOfNewCall();
          Intake.Share share = intakes.of(stream.connection()).open(stream.streamId());
          handler.handle(new MeteredRequest<>(request, share, unary));
          if (refusal != null) {
            share.drop(refusal);
          }
        });
  }
}
