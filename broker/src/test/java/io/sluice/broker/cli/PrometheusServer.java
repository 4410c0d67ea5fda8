package io.sluice.broker.cli;

import static io.sluice.broker.testing.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.TestBroker;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A real Prometheus on the project's own configuration, which it follows at a quicker pace. */
final class PrometheusServer implements AutoCloseable {
  private static final Pattern LISTENING = Pattern.compile("Listening on.*127\\.0\\.0\\.1:(\\d+)");

  /** One series of a query's result. */
  record Sample(JsonObject labels, double value) {}

  /** A new client for each poll would leave its connection open, and Prometheus takes only 512. */
  private final HttpClient client = HttpClient.newHttpClient();

  private final Program program;

  PrometheusServer(Path directory, LocalCompose compose) throws IOException {
    Path mounted = compose.file("prometheus", "/etc/prometheus");
    Files.copy(mounted.resolve("alerts.yml"), directory.resolve("alerts.yml"));
    String config = Files.readString(mounted.resolve("prometheus.yml"));
    Files.writeString(
        directory.resolve("prometheus.yml"),
        compose.localize("prometheus", config).replace("_interval: 10s", "_interval: 1s"));
    program =
        new Program(
            directory,
            Program.command(
                List.of("prometheus"),
                "--config.file=prometheus.yml --storage.tsdb.path=series --web.listen-address=127.0.0.1:0"));
  }

  /** Asks the HTTP API, and returns the whole answer. */
  JsonObject get(String path) {
    eventually(() -> assertThat(program.errors()).containsPattern(LISTENING).contains("is ready"));
    String port = LISTENING.matcher(program.errors()).results().findFirst().orElseThrow().group(1);
    HttpResponse<String> response =
        TestBroker.get(client, Integer.parseInt(port), "/api/v1/" + path);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return new JsonObject(response.body());
  }

  List<Sample> query(String expression) {
    JsonObject data =
        get("query?query=" + URLEncoder.encode(expression, UTF_8)).getJsonObject("data");
    return LocalCompose.list(data, "result").stream()
        .map(
            series ->
                new Sample(
                    series.getJsonObject("metric"),
                    Double.parseDouble(series.getJsonArray("value").getString(1))))
        .toList();
  }

  @Override
  public void close() {
    program.close();
  }
}
