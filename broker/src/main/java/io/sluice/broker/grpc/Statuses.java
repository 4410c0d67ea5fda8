package io.sluice.broker.grpc;

import io.sluice.broker.topic.ErrorCode;
import io.sluice.v1.ErrorReason;
import io.vertx.grpc.common.GrpcStatus;

/** How each refusal looks on the wire. */
final class Statuses {
  private Statuses() {}

  static ErrorReason reasonOf(ErrorCode code) {
    return ErrorReason.valueOf(code.name());
  }

  static GrpcStatus statusOf(ErrorCode code) {
    return switch (code) {
      case INVALID_REQUEST, MESSAGE_TOO_LARGE -> GrpcStatus.INVALID_ARGUMENT;
      case REQUEST_TOO_LARGE, MEMORY_FULL, DISK_FULL -> GrpcStatus.RESOURCE_EXHAUSTED;
      case TOPIC_NOT_FOUND, GROUP_NOT_FOUND, USER_NOT_FOUND -> GrpcStatus.NOT_FOUND;
      case TOPIC_EXISTS, GROUP_EXISTS, USER_EXISTS -> GrpcStatus.ALREADY_EXISTS;
      case OVERLOADED, TOO_MANY_LOGINS -> GrpcStatus.UNAVAILABLE;
      case UNAUTHENTICATED -> GrpcStatus.UNAUTHENTICATED;
      case PERMISSION_DENIED -> GrpcStatus.PERMISSION_DENIED;
      case SEQUENCE_TOO_OLD, IDS_EXHAUSTED, CONFLICT -> GrpcStatus.FAILED_PRECONDITION;
      case DATA_DAMAGED -> GrpcStatus.DATA_LOSS;
      case CONSUMER_REPLACED, STALE_DELIVERY -> GrpcStatus.ABORTED;
    };
  }
}
