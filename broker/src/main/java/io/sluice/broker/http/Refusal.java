package io.sluice.broker.http;

import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How each refusal looks over HTTP. */
final class Refusal {
  static final String JSON = "application/json";

  private static final Logger LOG = LoggerFactory.getLogger(Refusal.class);

  private Refusal() {}

  /** Anything but a {@link BrokerException} is a bug. */
  static void send(Throwable cause, HttpServerResponse response) {
    if (cause instanceof BrokerException refusal) {
      send(statusOf(refusal.code()), refusal.code().name(), refusal.getMessage(), response);
    } else {
      LOG.error("An HTTP request failed", cause);
      send(500, "INTERNAL", "The request failed. See the broker's log.", response);
    }
  }

  static void send(int status, String reason, String message, HttpServerResponse response) {
    if (!response.closed() && !response.headWritten()) {
      response
          .setStatusCode(status)
          .putHeader(HttpHeaders.CONTENT_TYPE, JSON)
          .end(JsonObject.of("reason", reason, "message", message).encode() + "\n");
    }
  }

  private static int statusOf(ErrorCode code) {
    return switch (code) {
      case INVALID_REQUEST -> 400;
      case UNAUTHENTICATED -> 401;
      case PERMISSION_DENIED -> 403;
      case TOPIC_NOT_FOUND, GROUP_NOT_FOUND, USER_NOT_FOUND -> 404;
      case TOPIC_EXISTS,
          GROUP_EXISTS,
          USER_EXISTS,
          CONFLICT,
          SEQUENCE_TOO_OLD,
          IDS_EXHAUSTED,
          CONSUMER_REPLACED,
          STALE_DELIVERY ->
          409;
      case MESSAGE_TOO_LARGE, REQUEST_TOO_LARGE -> 413;
      case TOO_MANY_LOGINS -> 429;
      case DATA_DAMAGED -> 500;
      case OVERLOADED -> 503;
      case MEMORY_FULL, DISK_FULL -> 507;
    };
  }
}
