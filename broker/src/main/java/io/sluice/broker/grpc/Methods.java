package io.sluice.broker.grpc;

import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Outbox;
import io.sluice.broker.topic.Topics;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.common.ServiceName;
import io.vertx.grpc.server.GrpcServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Binds the methods of one service to the code that handles them. */
final class Methods {
  /** A unary method that reads and writes the wire form itself. */
  @FunctionalInterface
  interface RawUnary {
    byte[] answer(Topics topics, ByteBuffer request) throws IOException;
  }

  /** What all the services of a port share. */
  record Factory(Engine engine, Connections connections, GrpcServer server) {
    Methods of(ServiceDescriptor descriptor) {
      return of(descriptor, descriptor.getFullName());
    }

    Methods of(ServiceDescriptor descriptor, String fullName) {
      return new Methods(this, descriptor, ServiceName.create(fullName));
    }
  }

  private final Factory port;
  private final ServiceDescriptor descriptor;
  private final ServiceName serviceName;

  private Methods(Factory port, ServiceDescriptor descriptor, ServiceName serviceName) {
    this.port = port;
    this.descriptor = descriptor;
    this.serviceName = serviceName;
  }

  <R> Methods unary(String name, Parser<R> parser, BiFunction<Topics, R, MessageLite> method) {
    return rawUnary(
        name, (topics, request) -> method.apply(topics, parser.parseFrom(request)).toByteArray());
  }

  Methods rawUnary(String name, RawUnary method) {
    return call(name, call -> answering(call, method));
  }

  /** The same, for a method that delivers messages and can end its reply early. */
  Methods delivering(String name, RawUnary method) {
    return call(
        name,
        call -> {
          call.takeShortReplies();
          return answering(call, method);
        });
  }

  private UnaryCall answering(Call call, RawUnary method) {
    return new UnaryCall(port.engine(), call) {
      @Override
      void handle(ByteBuffer received) throws IOException {
        call.answer(method.answer(call.topics(), received));
      }
    };
  }

  /** Binds a method that keeps state for the length of a call. */
  Methods call(String name, Function<Call, Call.Handler> handlers) {
    MethodDescriptor method = Objects.requireNonNull(descriptor.findMethodByName(name), name);
    port.server()
        .callHandler(
            ServiceMethod.server(
                serviceName, name, GrpcMessageEncoder.IDENTITY, GrpcMessageDecoder.IDENTITY),
            request -> {
              // A stream has an outbox of its own, so that one stuck reader holds up no other.
              Outbox outbox =
                  method.isClientStreaming() || method.isServerStreaming()
                      ? port.connections().newOutbox(request.connection())
                      : port.connections().sharedOutbox(request.connection());
              Call call = new Call(port.engine(), request, outbox);
              call.start(handlers.apply(call));
            });
    return this;
  }
}
