package io.sluice.client.internal;

import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.protocol.Refusals;
import io.vertx.core.MultiMap;
import io.vertx.grpc.client.GrpcClientResponse;
import io.vertx.grpc.common.GrpcHeaderNames;
import io.vertx.grpc.common.GrpcStatus;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Turns what went wrong into a {@link SluiceException}, and knows which are worth a retry. */
public final class Failures {
  private Failures() {}

  /** Tells whether the same call may succeed later. */
  public static boolean isTemporary(SluiceException failure) {
    return switch (failure.reason()) {
      case UNAVAILABLE, OVERLOADED, MEMORY_FULL, DISK_FULL, TOO_MANY_LOGINS -> true;
      default -> false;
    };
  }

  /** Returns the broker's refusal, from the name of its reason. */
  public static SluiceException refusal(String reasonName, String message) {
    Reason reason =
        Arrays.stream(Reason.values())
            .filter(known -> known.name().equals(reasonName))
            .findFirst()
            .orElse(Reason.OTHER);
    return new SluiceException(reason, message);
  }

  /** Returns the failure of a call that ran out of time, which names what last went wrong. */
  public static SluiceException timedOut(
      long deadlineMs, boolean outcomeUnknown, @Nullable SluiceException last) {
    return last == null
        ? new SluiceException(
            Reason.DEADLINE_EXCEEDED,
            outcomeUnknown,
            "The broker did not answer within " + deadlineMs + " ms.",
            null)
        : new SluiceException(
            last.reason(),
            outcomeUnknown,
            "Gave up after " + deadlineMs + " ms. " + last.getMessage(),
            last);
  }

  /** Returns the same failure, for a call of which an earlier attempt may have taken effect. */
  public static SluiceException withUnknownOutcome(SluiceException failure) {
    return new SluiceException(failure.reason(), true, failure.getMessage(), failure.getCause());
  }

  public static SluiceException closed(boolean outcomeUnknown) {
    return new SluiceException(Reason.CLOSED, outcomeUnknown, "The client is closed.", null);
  }

  static SluiceException lost(String how, @Nullable Throwable cause) {
    return new SluiceException(
        Reason.UNAVAILABLE, true, "The connection to the broker was lost: " + how + ".", cause);
  }

  static SluiceException unreadable(Exception cause) {
    return new SluiceException(Reason.OTHER, true, "The broker's reply does not decode.", cause);
  }

  /** Returns the failure of a call that ended with a status other than OK. */
  static SluiceException of(GrpcClientResponse<?, ?> response) {
    // A call that fails before its first reply has its status among the headers.
    MultiMap metadata =
        response.headers().contains(GrpcHeaderNames.GRPC_STATUS)
            ? response.headers()
            : response.trailers();
    String text = decode(metadata.get(GrpcHeaderNames.GRPC_MESSAGE));
    String reasonName = Refusals.reasonName(metadata.get(Refusals.TRAILER));
    if (reasonName != null) {
      return refusal(reasonName, text);
    }
    GrpcStatus status = response.status();
    // These come from a proxy that has lost the broker, or from a stream cut short.
    boolean passing = status == GrpcStatus.UNAVAILABLE || status == GrpcStatus.UNKNOWN;
    return new SluiceException(
        passing ? Reason.UNAVAILABLE : Reason.OTHER,
        true,
        ("The call ended with gRPC status " + status + ". " + text).strip(),
        null);
  }

  private static String decode(@Nullable String percentEncoded) {
    if (percentEncoded == null) {
      return "";
    }
    try {
      return Utf8.percentDecode(percentEncoded);
    } catch (IllegalArgumentException badEscape) {
      // gRPC asks that such a message be shown as it is.
      return percentEncoded;
    }
  }
}
