package io.sluice.broker.grpc;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.GenericDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.rpc.ErrorInfo;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.reflection.v1.ErrorResponse;
import io.vertx.grpc.reflection.v1.ExtensionNumberResponse;
import io.vertx.grpc.reflection.v1.FileDescriptorResponse;
import io.vertx.grpc.reflection.v1.ListServiceResponse;
import io.vertx.grpc.reflection.v1.ServerReflectionProto;
import io.vertx.grpc.reflection.v1.ServerReflectionRequest;
import io.vertx.grpc.reflection.v1.ServerReflectionResponse;
import io.vertx.grpc.reflection.v1.ServiceResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * gRPC server reflection. Vert.x's own ends the stream after one question, knows no enums and no
 * {@code ErrorInfo}, and lacks the {@code v1alpha} name that Python's client asks for.
 */
final class ReflectionService {
  static final ServiceDescriptor DESCRIPTOR =
      ServerReflectionProto.getDescriptor().findServiceByName("ServerReflection");

  /** The same service, with the same messages, under its earlier name. */
  private static final String V1_ALPHA = "grpc.reflection.v1alpha.ServerReflection";

  private final List<ServiceDescriptor> services;
  private final Map<String, FileDescriptor> filesByName = new HashMap<>();
  private final Map<String, FileDescriptor> filesBySymbol = new HashMap<>();

  ReflectionService(List<ServiceDescriptor> services) {
    this.services = services;
  }

  void bind(Methods.Factory methods) {
    methods.of(DESCRIPTOR).call("ServerReflectionInfo", this::stream);
    methods.of(DESCRIPTOR, V1_ALPHA).call("ServerReflectionInfo", this::stream);
  }

  private Call.Handler stream(Call call) {
    if (filesByName.isEmpty()) {
      services.forEach(service -> index(service.getFile()));
      index(ErrorInfo.getDescriptor().getFile());
    }
    return new Call.Handler() {
      @Override
      public void onRequest(ByteBuffer request) throws IOException {
        call.send(answer(ServerReflectionRequest.parseFrom(request)));
      }

      @Override
      public void onRequestsEnded() {
        call.finish();
      }
    };
  }

  private ServerReflectionResponse answer(ServerReflectionRequest request) {
    ServerReflectionResponse.Builder response =
        switch (request.getMessageRequestCase()) {
          case LIST_SERVICES -> listServices();
          case FILE_BY_FILENAME -> describe(filesByName.get(request.getFileByFilename()));
          case FILE_CONTAINING_SYMBOL ->
              describe(filesBySymbol.get(request.getFileContainingSymbol()));
          case ALL_EXTENSION_NUMBERS_OF_TYPE ->
              ServerReflectionResponse.newBuilder()
                  .setAllExtensionNumbersResponse(
                      ExtensionNumberResponse.newBuilder()
                          .setBaseTypeName(request.getAllExtensionNumbersOfType()));
          case FILE_CONTAINING_EXTENSION, MESSAGEREQUEST_NOT_SET -> describe(null);
        };
    return response.setValidHost(request.getHost()).setOriginalRequest(request).build();
  }

  private ServerReflectionResponse.Builder listServices() {
    ListServiceResponse.Builder list = ListServiceResponse.newBuilder();
    services.forEach(
        service -> list.addService(ServiceResponse.newBuilder().setName(service.getFullName())));
    return ServerReflectionResponse.newBuilder().setListServicesResponse(list);
  }

  private static ServerReflectionResponse.Builder describe(@Nullable FileDescriptor file) {
    if (file == null) {
      return ServerReflectionResponse.newBuilder()
          .setErrorResponse(
              ErrorResponse.newBuilder()
                  .setErrorCode(GrpcStatus.NOT_FOUND.code)
                  .setErrorMessage("The broker has no such file or symbol."));
    }
    FileDescriptorResponse.Builder files = FileDescriptorResponse.newBuilder();
    withImports(file, new LinkedHashSet<>())
        .forEach(each -> files.addFileDescriptorProto(each.toProto().toByteString()));
    return ServerReflectionResponse.newBuilder().setFileDescriptorResponse(files);
  }

  private static Set<FileDescriptor> withImports(FileDescriptor file, Set<FileDescriptor> found) {
    if (found.add(file)) {
      file.getDependencies().forEach(imported -> withImports(imported, found));
    }
    return found;
  }

  private void index(FileDescriptor root) {
    for (FileDescriptor file : withImports(root, new LinkedHashSet<>())) {
      filesByName.put(file.getName(), file);
      indexSymbols(file.getServices());
      file.getServices().forEach(service -> indexSymbols(service.getMethods()));
      indexSymbols(file.getEnumTypes());
      indexMessages(file.getMessageTypes());
    }
  }

  private void indexMessages(List<Descriptor> messages) {
    indexSymbols(messages);
    for (Descriptor message : messages) {
      indexSymbols(message.getFields());
      indexSymbols(message.getEnumTypes());
      indexMessages(message.getNestedTypes());
    }
  }

  private void indexSymbols(List<? extends GenericDescriptor> symbols) {
    symbols.forEach(symbol -> filesBySymbol.put(symbol.getFullName(), symbol.getFile()));
  }
}
