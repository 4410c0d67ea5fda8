package io.sluice.broker.grpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.sluice.broker.access.Access;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Outbox;
import io.sluice.broker.topic.Topics;
import io.sluice.broker.user.Right;
import io.vertx.core.http.HttpHeaders;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.common.ServiceName;
import io.vertx.grpc.server.GrpcServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Binds the methods of one service to the code that handles them. A method needs a login unless its
 * service is {@link Factory#open open}, and gets its data through the caller's {@link Access}.
 */
final class Methods {
  /** A unary method that reads and writes the wire form itself, and checks the caller's rights. */
  @FunctionalInterface
  interface RawUnary {
    byte[] answer(Access access, ByteBuffer request) throws IOException;
  }

  /** What all the services of a port share. */
  record Factory(
      Engine engine, Connections connections, GrpcServer server, Map<String, RawUnary> unary) {
    Methods of(ServiceDescriptor descriptor) {
      return of(descriptor, descriptor.getFullName());
    }

    Methods of(ServiceDescriptor descriptor, String fullName) {
      return new Methods(this, descriptor, ServiceName.create(fullName), false);
    }

    /** For a service that says nothing of the data, to callers that cannot log in. */
    Methods open(ServiceDescriptor descriptor) {
      return new Methods(this, descriptor, ServiceName.create(descriptor.getFullName()), true);
    }
  }

  private final Factory port;
  private final ServiceDescriptor descriptor;
  private final ServiceName serviceName;
  private final boolean open;

  private Methods(
      Factory port, ServiceDescriptor descriptor, ServiceName serviceName, boolean open) {
    this.port = port;
    this.descriptor = descriptor;
    this.serviceName = serviceName;
    this.open = open;
  }

  /** Binds a method that needs a right on the topic that its request names. */
  <R extends Message> Methods unary(
      String name, Right right, Parser<R> parser, BiFunction<Topics, R, MessageLite> method) {
    return rawUnary(name, guarded(name, right, parser, method.andThen(MessageLite::toByteArray)));
  }

  /** Binds a method that checks the caller's rights itself. */
  <R> Methods checking(String name, Parser<R> parser, BiFunction<Access, R, MessageLite> method) {
    return rawUnary(
        name, (access, request) -> method.apply(access, parser.parseFrom(request)).toByteArray());
  }

  Methods rawUnary(String name, RawUnary method) {
    port.unary().put(methodNamed(name).getFullName(), method);
    return call(name, call -> answering(call, method));
  }

  /** Binds a method that consumes, and encodes its own reply. */
  <R extends Message> Methods reading(
      String name, Parser<R> parser, BiFunction<Topics, R, byte[]> method) {
    return rawUnary(name, guarded(name, Right.CONSUME, parser, method));
  }

  /** The same, for a method that delivers messages and can end its reply early. */
  <R extends Message> Methods delivering(
      String name, Parser<R> parser, BiFunction<Topics, R, byte[]> method) {
    RawUnary guarded = guarded(name, Right.CONSUME, parser, method);
    return call(
        name,
        call -> {
          call.takeShortReplies();
          return answering(call, guarded);
        });
  }

  private <R extends Message> RawUnary guarded(
      String name, Right right, Parser<R> parser, BiFunction<Topics, R, byte[]> method) {
    FieldDescriptor topicField =
        Objects.requireNonNull(methodNamed(name).getInputType().findFieldByName("topic"), name);
    return (access, bytes) -> {
      R request = parser.parseFrom(bytes);
      if (!access.allowsEverywhere(right)) {
        Object topic = request.getField(topicField);
        access.require(
            right,
            topic instanceof ByteString raw ? Fields.name(raw) : Fields.topic((String) topic));
      }
      return method.apply(access.topics(), request);
    };
  }

  private UnaryCall answering(Call call, RawUnary method) {
    return new UnaryCall(port.engine(), call) {
      @Override
      void handle(ByteBuffer received) throws IOException {
        call.answer(method.answer(call.access(), received));
      }
    };
  }

  /** Binds a method that keeps state for the length of a call, and checks rights itself. */
  Methods call(String name, Function<Call, Call.Handler> handlers) {
    MethodDescriptor method = methodNamed(name);
    Connections connections = port.connections();
    port.server()
        .callHandler(
            ServiceMethod.server(
                serviceName, name, GrpcMessageEncoder.IDENTITY, GrpcMessageDecoder.IDENTITY),
            request -> {
              // A stream has an outbox of its own, so that one stuck reader holds up no other.
              Outbox outbox =
                  method.isClientStreaming() || method.isServerStreaming()
                      ? connections.newOutbox(request.connection())
                      : connections.sharedOutbox(request.connection());
              Call call = new Call(port.engine(), request, outbox);
              call.start(handlers.apply(call));
              if (!open) {
                call.logIn(
                    connections.logIn(
                        request.connection(), request.headers().get(HttpHeaders.AUTHORIZATION)));
              }
            });
    return this;
  }

  private MethodDescriptor methodNamed(String name) {
    return Objects.requireNonNull(descriptor.findMethodByName(name), name);
  }
}
