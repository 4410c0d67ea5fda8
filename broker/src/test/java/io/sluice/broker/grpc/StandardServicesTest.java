package io.sluice.broker.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import io.sluice.broker.grpc.Stubs.RawCall;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.health.v1.HealthCheckRequest;
import io.vertx.grpc.health.v1.HealthCheckResponse;
import io.vertx.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.vertx.grpc.reflection.v1.ServerReflectionRequest;
import io.vertx.grpc.reflection.v1.ServerReflectionResponse;
import io.vertx.grpc.reflection.v1.ServiceResponse;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StandardServicesTest extends StubsFixture {
  private static ServerReflectionResponse ask(
      RawCall call, ServerReflectionRequest.Builder question) {
    return call.send(question.build()).next(ServerReflectionResponse.parser());
  }

  private RawCall health(String method, String service) {
    return stubs
        .open("grpc.health.v1.Health/" + method)
        .send(HealthCheckRequest.newBuilder().setService(service).build())
        .end();
  }

  @ParameterizedTest
  @ValueSource(strings = {"v1", "v1alpha"})
  void reflectionAnswersManyQuestionsOnOneStream(String version) throws IOException {
    RawCall call =
        stubs.open("grpc.reflection." + version + ".ServerReflection/ServerReflectionInfo");
    assertThat(
            ask(call, ServerReflectionRequest.newBuilder().setListServices(""))
                .getListServicesResponse()
                .getServiceList())
        .map(ServiceResponse::getName)
        .contains(
            "sluice.v1.Broker", "sluice.v1.Admin", "sluice.v1.Backups", "grpc.health.v1.Health");

    for (Map.Entry<String, String> symbol :
        Map.of(
                "sluice.v1.Broker.Publish", "sluice/v1/broker.proto",
                "sluice.v1.Outcome", "sluice/v1/message.proto",
                "google.rpc.ErrorInfo", "google/rpc/error_details.proto")
            .entrySet()) {
      ServerReflectionResponse answer =
          ask(call, ServerReflectionRequest.newBuilder().setFileContainingSymbol(symbol.getKey()));
      assertThat(
              FileDescriptorProto.parseFrom(
                      answer.getFileDescriptorResponse().getFileDescriptorProto(0))
                  .getName())
          .isEqualTo(symbol.getValue());
    }
    assertThat(
            ask(call, ServerReflectionRequest.newBuilder().setFileByFilename("none.proto"))
                .getErrorResponse()
                .getErrorCode())
        .isEqualTo(GrpcStatus.NOT_FOUND.code);
  }

  @Test
  void healthKnowsTheServerAndItsServices() {
    assertThat(health("Check", "").next(HealthCheckResponse.parser()).getStatus())
        .isEqualTo(ServingStatus.SERVING);
    assertThat(health("Watch", "sluice.v1.Broker").next(HealthCheckResponse.parser()).getStatus())
        .isEqualTo(ServingStatus.SERVING);
    assertThat(health("Check", "other").ending().status()).isEqualTo(GrpcStatus.NOT_FOUND);
  }
}
