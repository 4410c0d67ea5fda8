package io.sluice.broker.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.user.Right;
import io.sluice.v1.ChangeCopyRequest;
import io.sluice.v1.DescribeCopyRequest;
import io.sluice.v1.ImportProto;
import io.sluice.v1.ReadCopyRequest;

/** The methods of {@code sluice.v1.Imports}. */
final class ImportService {
  static final ServiceDescriptor DESCRIPTOR =
      ImportProto.getDescriptor().findServiceByName("Imports");

  private ImportService() {}

  static void bind(Engine engine, Methods.Factory methods) {
    methods
        .of(DESCRIPTOR)
        .unary("DescribeCopy", Right.ADMIN, DescribeCopyRequest.parser(), CopyReads::describe)
        .unary("ReadCopy", Right.ADMIN, ReadCopyRequest.parser(), CopyReads::read)
        .checking(
            "ChangeCopy",
            ChangeCopyRequest.parser(),
            (access, request) -> {
              access.requireToReplace(Fields.name(request.getTopic()));
              return new CopyChange(access.topics(), request, engine.nowMs()).apply();
            });
  }
}
