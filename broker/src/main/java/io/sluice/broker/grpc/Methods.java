package io.sluice.broker.grpc;

import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.grpc.Connections.Backlog;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.common.ServiceName;
import io.vertx.grpc.server.Service;
import io.vertx.grpc.server.ServiceBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Function;

/** Binds the methods of one service to the code that handles them. */
final class Methods {
  /** A unary method that reads and writes the wire form itself. */
  @FunctionalInterface
  interface RawUnary {
    byte[] answer(ByteBuffer request) throws IOException;
  }

  private final Engine engine;
  private final Connections connections;
  private final ServiceDescriptor descriptor;
  private final ServiceName serviceName;
  private final ServiceBuilder builder;

  Methods(Engine engine, Connections connections, ServiceDescriptor descriptor) {
    this.engine = engine;
    this.connections = connections;
    this.descriptor = descriptor;
    this.serviceName = ServiceName.create(descriptor.getFullName());
    this.builder = Service.service(serviceName, descriptor);
  }

  <R> Methods unary(String name, Parser<R> parser, Function<R, MessageLite> method) {
    return rawUnary(name, request -> method.apply(parser.parseFrom(request)).toByteArray());
  }

  Methods rawUnary(String name, RawUnary method) {
    return call(
        name,
        call ->
            new UnaryCall(engine, call) {
              @Override
              void handle(ByteBuffer received) throws IOException {
                call.answer(method.answer(received));
              }
            });
  }

  /** Binds a method that keeps state for the length of a call. */
  Methods call(String name, Function<Call, Call.Handler> handlers) {
    MethodDescriptor method = Objects.requireNonNull(descriptor.findMethodByName(name), name);
    builder.bind(
        ServiceMethod.server(
            serviceName, name, GrpcMessageEncoder.IDENTITY, GrpcMessageDecoder.IDENTITY),
        request -> {
          // A stream has a backlog of its own, so that one stuck reader holds up no other.
          Backlog backlog =
              method.isClientStreaming()
                  ? new Backlog()
                  : connections.backlogOf(request.connection());
          Call call = new Call(engine, request, backlog);
          call.start(handlers.apply(call));
        });
    return this;
  }

  Service build() {
    return builder.build();
  }
}
