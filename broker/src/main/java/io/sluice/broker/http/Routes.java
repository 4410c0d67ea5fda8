package io.sluice.broker.http;

import io.sluice.broker.access.Access;
import io.sluice.broker.access.BasicLogin;
import io.sluice.broker.access.JsonApi;
import io.sluice.broker.access.Login;
import io.sluice.broker.access.Logins;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Outbox;
import io.sluice.broker.metrics.Metrics;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import io.sluice.broker.user.Right;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Every path of the HTTP port, with who may ask for it. */
final class Routes {
  private static final String PLAIN_TEXT = "text/plain; charset=utf-8";

  /** What is kept for each connection. */
  record Visitor(BasicLogin login, Outbox outbox) {}

  private enum Audience {
    /** Load balancers and the like, which have no login or certificate and use any host name. */
    PROBES,
    /** The same files for everyone, who need them to log in. */
    VISITORS,
    USERS
  }

  @FunctionalInterface
  private interface Guarded {
    void answer(HttpServerRequest request, Login login, Outbox outbox);
  }

  private record Route(
      HttpMethod method, Audience audience, BiConsumer<HttpServerRequest, Visitor> handler) {}

  private final Logins logins;
  private final Browsers browsers;
  private final boolean needsCertificates;
  private final Map<String, Route> byPath = new TreeMap<>();

  Routes(
      Vertx vertx,
      Engine engine,
      Logins logins,
      JsonApi api,
      Browsers browsers,
      boolean needsCertificates) {
    this.logins = logins;
    this.browsers = browsers;
    this.needsCertificates = needsCertificates;
    for (String path : List.of("/health", "/ready")) {
      addOpen(path, Audience.PROBES, response -> engine.whenDurable(() -> response.end("ok\n")));
    }
    for (String path : ConsoleFiles.paths()) {
      addOpen(path, Audience.VISITORS, response -> ConsoleFiles.send(path, response));
    }
    Metrics metrics = new Metrics(vertx, engine, logins);
    add(
        HttpMethod.GET,
        "/metrics",
        (request, login, outbox) -> {
          new Access(login, engine.topics(0)).requireEverywhere(Right.MONITOR);
          metrics.scrape(request);
        });
    add(HttpMethod.GET, "/api", (request, login, outbox) -> request.response().end(index()));
    ApiCalls calls = new ApiCalls(engine, api);
    for (String method : api.methods()) {
      add(
          HttpMethod.POST,
          "/api/" + method,
          (request, login, outbox) -> calls.answer(method, request, login, outbox));
    }
  }

  private void addOpen(String path, Audience audience, Consumer<HttpServerResponse> handler) {
    byPath.put(
        path,
        new Route(
            HttpMethod.GET, audience, (request, visitor) -> handler.accept(request.response())));
  }

  private void add(HttpMethod method, String path, Guarded handler) {
    byPath.put(
        path,
        new Route(method, Audience.USERS, (request, visitor) -> logIn(request, visitor, handler)));
  }

  private String index() {
    return byPath.entrySet().stream()
        .map(route -> route.getValue().method + " " + route.getKey() + "\n")
        .collect(Collectors.joining());
  }

  void answer(HttpServerRequest request, Visitor visitor) {
    HttpServerResponse response =
        request
            .response()
            .putHeader(HttpHeaders.CONTENT_TYPE, PLAIN_TEXT)
            .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
            .putHeader("X-Content-Type-Options", "nosniff");
    Route route = byPath.get(String.valueOf(request.path()));
    HttpMethod method =
        request.method().equals(HttpMethod.HEAD) ? HttpMethod.GET : request.method();
    if (route == null) {
      Refusal.send(
          404,
          "NO_SUCH_PATH",
          "Try / for the console, /metrics, /health, /ready or /api.",
          response);
    } else if (!route.method.equals(method)) {
      response.putHeader(
          HttpHeaders.ALLOW, route.method.equals(HttpMethod.GET) ? "GET, HEAD" : "POST");
      Refusal.send(405, "WRONG_METHOD", "Use " + route.method + ".", response);
    } else {
      try {
        admit(request, visitor, route.audience);
        route.handler.accept(request, visitor);
      } catch (BrokerException refusal) {
        Refusal.send(refusal, response);
      }
    }
  }

  private void admit(HttpServerRequest request, Visitor visitor, Audience audience) {
    if (audience == Audience.PROBES) {
      return;
    }
    if (needsCertificates && !visitor.login.peer().certified()) {
      throw new BrokerException(
          ErrorCode.PERMISSION_DENIED, "This broker needs a client certificate.");
    }
    // With users, a site that takes the broker's address still has no password.
    if (!logins.areNeeded()) {
      browsers.requireOwnHost(request);
    }
    Browsers.requireOwnOrigin(request, audience == Audience.VISITORS);
  }

  private static void logIn(HttpServerRequest request, Visitor visitor, Guarded handler) {
    request.pause();
    visitor
        .login
        .of(request.getHeader(HttpHeaders.AUTHORIZATION))
        .onComplete(
            (login, refusal) -> {
              try {
                if (login == null) {
                  challenge(request);
                  Refusal.send(refusal, request.response());
                } else {
                  handler.answer(request, login, visitor.outbox);
                }
              } catch (RuntimeException e) {
                Refusal.send(e, request.response());
              }
              request.resume();
            });
  }

  /** Not for the console's calls: the browser would put its own dialog over the login form. */
  private static void challenge(HttpServerRequest request) {
    if (!request.method().equals(HttpMethod.POST)) {
      request.response().putHeader("WWW-Authenticate", "Basic realm=\"Sluice\", charset=\"UTF-8\"");
    }
  }
}
