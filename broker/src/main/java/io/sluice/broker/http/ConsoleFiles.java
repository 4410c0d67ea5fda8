package io.sluice.broker.http;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The console's static files. They come from a fixed list, so no request can name another. */
final class ConsoleFiles {
  private static final String PAGE = "/console/index.html";

  private static final List<String> ASSETS =
      List.of(
          "api.js",
          "base.css",
          "chart.js",
          "data.css",
          "dead-letters.js",
          "diagnosis.js",
          "dialog.js",
          "dom.js",
          "evidence.js",
          "format.js",
          "group-actions.js",
          "group-list.js",
          "group-page.js",
          "group-tabs.js",
          "groups-page.js",
          "history.js",
          "icon.svg",
          "ids.js",
          "layout.css",
          "login-page.js",
          "main.js",
          "message-browser.js",
          "message-pages.js",
          "message-view.js",
          "parts.js",
          "pending.js",
          "place-input.js",
          "poll.js",
          "readings.js",
          "route.js",
          "table.js",
          "tabs.js",
          "text.js",
          "topic-page.js",
          "topics-page.js");

  private static final List<String> PATHS =
      Stream.concat(Stream.of("/"), ASSETS.stream().map(name -> "/console/" + name)).toList();

  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "svg", "image/svg+xml");

  /** Allows the console's own files, and no way of turning text into markup or script. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
          + " img-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none';"
          + " require-trusted-types-for 'script'";

  private static final Map<String, byte[]> LOADED = new ConcurrentHashMap<>();

  private ConsoleFiles() {}

  /** Returns every URL path that {@link #send} takes. */
  static List<String> paths() {
    return PATHS;
  }

  static void send(String path, HttpServerResponse response) {
    if (!PATHS.contains(path)) {
      throw new IllegalArgumentException("The console has no such file.");
    }
    String resource = path.equals("/") ? PAGE : path;
    String type = TYPES.get(resource.substring(resource.lastIndexOf('.') + 1));
    response
        .putHeader(HttpHeaders.CONTENT_TYPE, Objects.requireNonNull(type, resource))
        // The files are small, and after an upgrade no browser may mix old modules with new.
        .putHeader(HttpHeaders.CACHE_CONTROL, "no-cache")
        .putHeader("Content-Security-Policy", POLICY)
        .putHeader("Cross-Origin-Opener-Policy", "same-origin")
        .putHeader("Cross-Origin-Resource-Policy", "same-origin")
        .putHeader("X-Content-Type-Options", "nosniff")
        .end(Buffer.buffer(LOADED.computeIfAbsent(resource, ConsoleFiles::load)));
  }

  private static byte[] load(String resource) {
    try (InputStream in = ConsoleFiles.class.getResourceAsStream(resource)) {
      return Objects.requireNonNull(in, resource).readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
