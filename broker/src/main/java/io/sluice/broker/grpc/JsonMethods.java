package io.sluice.broker.grpc;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import io.sluice.broker.access.Access;
import io.sluice.broker.access.JsonApi;
import io.sluice.broker.access.Login;
import io.sluice.broker.engine.ColdReads;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.topic.BrokerException;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Runs unary methods for the console, through the same code and checks as over gRPC. JSON is read
 * and written off the loop.
 */
final class JsonMethods implements JsonApi {
  private final Vertx vertx;
  private final Engine engine;
  private final Map<String, Methods.RawUnary> handlers;
  private final Map<String, MethodDescriptor> methods = new TreeMap<>();

  /** Printed even when empty, since a Redis client may give anything the name "". */
  private final Set<FieldDescriptor> replyStrings = new HashSet<>();

  /**
   * @param handlers by each method's full name
   */
  JsonMethods(Vertx vertx, Engine engine, Map<String, Methods.RawUnary> handlers) {
    this.vertx = vertx;
    this.engine = engine;
    this.handlers = handlers;
    AdminService.DESCRIPTOR.getMethods().forEach(this::add);
    add(BrokerService.DESCRIPTOR.findMethodByName("Read"));
    add(BrokerService.DESCRIPTOR.findMethodByName("ListPending"));
    add(UserService.DESCRIPTOR.findMethodByName("WhoAmI"));
  }

  private void add(MethodDescriptor method) {
    methods.put(method.getService().getName() + "/" + method.getName(), method);
    addStringsOf(method.getOutputType());
  }

  private void addStringsOf(Descriptor message) {
    for (FieldDescriptor field : message.getFields()) {
      if (field.getType() == FieldDescriptor.Type.MESSAGE) {
        addStringsOf(field.getMessageType());
      } else if (field.getType() == FieldDescriptor.Type.STRING && !field.hasPresence()) {
        replyStrings.add(field);
      }
    }
  }

  @Override
  public Set<String> methods() {
    return Collections.unmodifiableSet(methods.keySet());
  }

  @Override
  public Future<String> call(String name, Login login, @Nullable String database, String json) {
    MethodDescriptor method = Objects.requireNonNull(methods.get(name));
    Methods.RawUnary handler = Objects.requireNonNull(handlers.get(method.getFullName()));
    return vertx
        .executeBlocking(() -> parse(method, json))
        .compose(
            request -> {
              Access access = new Access(login, engine.topics(Fields.database(database)));
              return new Attempts(handler, access, request).start();
            })
        .compose(reply -> vertx.executeBlocking(() -> print(method, reply)));
  }

  private static byte[] parse(MethodDescriptor method, String json) {
    DynamicMessage.Builder request = DynamicMessage.newBuilder(method.getInputType());
    try {
      JsonFormat.parser().merge(json.isEmpty() ? "{}" : json, request);
    } catch (InvalidProtocolBufferException e) {
      throw Call.undecodable(e);
    }
    return request.build().toByteArray();
  }

  private String print(MethodDescriptor method, byte[] reply) throws IOException {
    return JsonFormat.printer()
        .includingDefaultValueFields(replyStrings)
        .omittingInsignificantWhitespace()
        .print(DynamicMessage.parseFrom(method.getOutputType(), reply));
  }

  /** One call, which runs again from its start if it has had to wait for the disk. */
  private final class Attempts {
    private final Methods.RawUnary handler;
    private final Access access;
    private final byte[] request;
    private final ColdReads.Waiter waiter = engine.coldReads().newWaiter(this::attempt);
    private final Promise<byte[]> durable = Promise.promise();

    Attempts(Methods.RawUnary handler, Access access, byte[] request) {
      this.handler = handler;
      this.access = access;
      this.request = request;
    }

    Future<byte[]> start() {
      attempt();
      return durable.future();
    }

    private void attempt() {
      try {
        engine.run(this::answerOrRefuse);
      } catch (RuntimeException bug) {
        durable.tryFail(bug);
      }
    }

    private void answerOrRefuse() {
      try {
        var unused =
            waiter.attempt(
                () -> {
                  byte[] reply = handler.answer(access, ByteBuffer.wrap(request));
                  engine.whenDurable(() -> durable.tryComplete(reply));
                });
      } catch (BrokerException | IOException refusal) {
        engine.whenDurable(() -> durable.tryFail(refusal));
      }
    }
  }
}
