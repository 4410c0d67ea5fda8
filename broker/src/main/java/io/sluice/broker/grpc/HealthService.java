package io.sluice.broker.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.sluice.broker.engine.Engine;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.health.v1.HealthCheckRequest;
import io.vertx.grpc.health.v1.HealthCheckResponse;
import io.vertx.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.vertx.grpc.health.v1.HealthListRequest;
import io.vertx.grpc.health.v1.HealthListResponse;
import io.vertx.grpc.health.v1.HealthProto;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The standard gRPC health service. Its answers pass the reply gate, so a broker whose disk hangs
 * does not look well. Vert.x's own would also unzip requests without a bound.
 */
final class HealthService {
  static final ServiceDescriptor DESCRIPTOR =
      HealthProto.getDescriptor().findServiceByName("Health");

  private final Engine engine;

  /** The empty name stands for the whole server. */
  private final Set<String> names = new HashSet<>(Set.of(""));

  HealthService(Engine engine, List<ServiceDescriptor> services) {
    this.engine = engine;
    services.forEach(service -> names.add(service.getFullName()));
  }

  void bind(Methods.Factory methods) {
    methods
        .open(DESCRIPTOR)
        .call("Check", call -> new Inquiry(call, false))
        .call("Watch", call -> new Inquiry(call, true))
        .call("List", Listing::new);
  }

  private HealthListResponse list() {
    HealthListResponse.Builder list = HealthListResponse.newBuilder();
    names.forEach(name -> list.putStatuses(name, statusOf(name)));
    return list.build();
  }

  private HealthCheckResponse statusOf(String name) {
    return HealthCheckResponse.newBuilder()
        .setStatus(names.contains(name) ? ServingStatus.SERVING : ServingStatus.SERVICE_UNKNOWN)
        .build();
  }

  private final class Listing extends UnaryCall {
    Listing(Call call) {
      super(HealthService.this.engine, call);
    }

    @Override
    void handle(ByteBuffer received) throws IOException {
      var unused = HealthListRequest.parseFrom(received);
      call.answer(list().toByteArray());
    }
  }

  private final class Inquiry extends UnaryCall {
    private final boolean watching;

    Inquiry(Call call, boolean watching) {
      super(HealthService.this.engine, call);
      this.watching = watching;
    }

    /** A busy broker is still well, and the answer is tiny. */
    @Override
    void requireRoom() {}

    @Override
    void handle(ByteBuffer received) throws IOException {
      String name = HealthCheckRequest.parseFrom(received).getService();
      if (watching) {
        // The status holds for as long as the connection does, so nothing more follows.
        call.send(statusOf(name));
      } else if (names.contains(name)) {
        call.answer(statusOf(name).toByteArray());
      } else {
        call.finish(GrpcStatus.NOT_FOUND);
      }
    }
  }
}
