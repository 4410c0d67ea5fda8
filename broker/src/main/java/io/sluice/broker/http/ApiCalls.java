package io.sluice.broker.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.access.JsonApi;
import io.sluice.broker.access.Login;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Outbox;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import io.sluice.protocol.Http2;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Answers {@code POST /api/SERVICE/METHOD}. One call runs at a time, since a reply may take
 * megabytes in several forms before it is sent. Confined to the loop.
 */
final class ApiCalls {
  private static final int MAX_BODY_BYTES = 64 << 10;
  private static final int MAX_WAITING = 128;

  private final Engine engine;
  private final JsonApi api;
  private Future<?> last = Future.succeededFuture();
  private int waiting;

  ApiCalls(Engine engine, JsonApi api) {
    this.engine = engine;
    this.api = api;
  }

  void answer(String method, HttpServerRequest request, Login login, Outbox outbox) {
    // No form can send this type, and a script of another site must ask first, and is refused.
    String type = Objects.requireNonNullElse(request.getHeader(HttpHeaders.CONTENT_TYPE), "");
    if (!type.toLowerCase(Locale.ROOT).split(";", -1)[0].strip().equals(Refusal.JSON)) {
      throw BrokerException.invalid("The Content-Type must be " + Refusal.JSON + ".");
    }
    bodyOf(request)
        .compose(
            body ->
                inTurn(
                    () ->
                        call(method, request, login, body)
                            .onSuccess(reply -> send(reply, request, outbox))))
        .onFailure(cause -> Refusal.send(cause, request.response()));
  }

  private static Future<String> bodyOf(HttpServerRequest request) {
    Promise<String> whole = Promise.promise();
    Buffer body = Buffer.buffer();
    request
        .handler(
            part -> {
              if (body.length() + part.length() <= MAX_BODY_BYTES) {
                body.appendBuffer(part);
              } else {
                whole.tryFail(
                    new BrokerException(
                        ErrorCode.REQUEST_TOO_LARGE,
                        "The request is over " + MAX_BODY_BYTES + " bytes."));
              }
            })
        .endHandler(ended -> whole.tryComplete(body.toString(UTF_8)));
    return whole.future();
  }

  private Future<?> inTurn(Supplier<Future<?>> call) {
    if (waiting == MAX_WAITING) {
      throw overloaded();
    }
    waiting++;
    last = last.transform(earlier -> call.get()).andThen(done -> waiting--);
    return last;
  }

  private Future<String> call(String method, HttpServerRequest request, Login login, String body) {
    if (engine.outboxes().isFull() || engine.isOverloaded()) {
      throw overloaded();
    }
    return api.call(method, login, request.getHeader(Http2.DATABASE_HEADER), body);
  }

  private static void send(String reply, HttpServerRequest request, Outbox outbox) {
    Buffer bytes = Buffer.buffer(reply);
    HttpServerResponse response = request.response();
    outbox.send(
        bytes.length(),
        onFinished -> {
          if (response.closed()) {
            onFinished.run();
          } else {
            response
                .putHeader(HttpHeaders.CONTENT_TYPE, Refusal.JSON)
                .end(bytes)
                .onComplete(done -> onFinished.run());
          }
        },
        () -> {});
  }

  private static BrokerException overloaded() {
    return new BrokerException(ErrorCode.OVERLOADED, "The broker is busy. Retry after a pause.");
  }
}
