package io.sluice.protocol;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.ErrorInfo;
import com.google.rpc.Status;
import io.sluice.v1.ErrorReason;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Carries an {@link ErrorReason} in the standard gRPC trailer for error details. */
public final class Refusals {
  public static final String TRAILER = "grpc-status-details-bin";

  private static final String DOMAIN = "sluice";

  private Refusals() {}

  /** Returns the trailer's value for a refusal with this gRPC status code. */
  public static String encode(int code, ErrorReason reason, String message) {
    ErrorInfo info = ErrorInfo.newBuilder().setDomain(DOMAIN).setReason(reason.name()).build();
    Status status =
        Status.newBuilder().setCode(code).setMessage(message).addDetails(Any.pack(info)).build();
    return Base64.getEncoder().withoutPadding().encodeToString(status.toByteArray());
  }

  /**
   * Returns the name of the reason in a trailer's value, which a newer broker may have added. Null
   * means that the failure is not the broker's refusal, and so that its outcome is unknown.
   */
  public static @Nullable String reasonName(@Nullable String trailer) {
    if (trailer == null) {
      return null;
    }
    try {
      for (Any detail : Status.parseFrom(Base64.getDecoder().decode(trailer)).getDetailsList()) {
        if (detail.is(ErrorInfo.class)) {
          ErrorInfo info = detail.unpack(ErrorInfo.class);
          if (info.getDomain().equals(DOMAIN)) {
            return info.getReason();
          }
        }
      }
      return null;
    } catch (InvalidProtocolBufferException | IllegalArgumentException notOurs) {
      return null;
    }
  }
}
