package io.sluice.broker.cli;

import static io.sluice.broker.cli.LocalCompose.list;
import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.cli.PrometheusServer.Sample;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.broker.testing.TestBroker;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** All of docker-compose.yml and deploy/ that can be tried with no Docker engine and no Grafana. */
@Tag("external")
class DeployIT extends ScratchFixture {
  private static final Pattern METRIC = Pattern.compile("\\bsluice_\\w+");
  private static final Pattern LABEL_VALUES = Pattern.compile("label_values\\((.*), (\\w+)\\)");

  private LocalCompose compose;
  private PrometheusServer prometheus;
  private Broker.Ports ports;

  @Test
  void portsAreOnLoopbackAndGrafanaIsGivenTheFilesThatItNames() throws IOException {
    compose = new LocalCompose(directory);
    assertThat(
            compose.names().stream().flatMap(name -> list(compose.service(name), "ports").stream()))
        .hasSize(5)
        .allSatisfy(port -> assertThat(port.getString("host_ip")).isEqualTo("127.0.0.1"));

    compose.start("passwords").succeeded();
    Path grafana = compose.file("grafana", "/etc/grafana");
    String settings =
        Files.readString(grafana.resolve("grafana.ini"))
            + Files.readString(grafana.resolve("provisioning/dashboards/sluice.yml"));
    assertThat(Pattern.compile("/(etc|passwords)/[\\w/.-]+").matcher(settings).results())
        .hasSize(3)
        .allSatisfy(path -> assertThat(compose.file("grafana", path.group())).exists());
  }

  @Test
  void passwordsDifferAndOutlastARestart() throws IOException {
    compose = new LocalCompose(directory);
    compose.start("passwords").succeeded();
    String first = password("admin");
    compose.start("passwords").succeeded();
    assertThat(password("admin"))
        .isEqualTo(first)
        .matches("[0-9a-f]{48}")
        .isNotEqualTo(password("demo"));
  }

  private String password(String user) throws IOException {
    return Files.readString(compose.file("passwords", "/passwords/" + user + "/password"));
  }

  @Test
  void eachAlertFiresWhenItShouldAndOnlyThen() {
    Path cases = LocalCompose.PROJECT.resolve("deploy/prometheus/alerts.test.yml");
    new Program(directory, new ProcessBuilder("promtool", "test", "rules", cases.toString()))
        .succeeded();
  }

  @Test
  void aScrapeFollowsPrometheusConventionsWhateverTheNames() throws IOException {
    TestBroker broker = closeLater(new TestBroker(directory.resolve("data")));
    RespSocket redis = closeLater(broker.resp());
    for (String name : List.of("plain", "", "\u00ff\\", "a\"} 1\n\r\0")) {
      assertThat(redis.callWith("XGROUP", "CREATE", "t" + name, name, "0", "MKSTREAM"))
          .isEqualTo("+OK");
    }
    Path scrape = Files.writeString(directory.resolve("scrape"), broker.get("/metrics").body());
    ProcessBuilder check = new ProcessBuilder("promtool", "check", "metrics");
    new Program(directory, check.redirectInput(scrape.toFile())).succeeded();
  }

  @Test
  void theDemoShowsInEveryPanelAndAlert() throws IOException {
    compose = new LocalCompose(directory);
    compose.start("passwords").succeeded();
    Program broker = closeLater(compose.start("broker"));
    ports = broker.ready();
    compose.brokerIsAt(ports);
    compose.checkHealth("broker").succeeded();
    assertThat(TestBroker.get(ports.http(), "/metrics").statusCode()).isEqualTo(401);

    Program demoUser = compose.start("demo-user");
    compose.start("prometheus-user").succeeded();
    prometheus = closeLater(new PrometheusServer(directory, compose));
    demoUser.succeeded();
    Program demo = compose.start("demo");
    try {
      compose.start("prometheus-user").succeeded(); // As at every later start.
      checkTheStories();
      assertThat(
              compose.exec("broker", List.of("sluice", "group", "list", "demo.orders")).succeeded())
          .contains("audit", "billing", "shipping");
      checkTheDashboard();
      checkTheAlerts();
      assertThat(demo.process.isAlive()).as(demo.errors()).isTrue();
    } finally {
      demo.process.destroy();
    }
    demo.succeeded();

    broker.close();
    assertThat(compose.checkHealth("broker").exitCode()).isNotZero();
    eventually(() -> assertThat(alerts("SluiceBrokerDown")).hasSize(1));
  }

  private List<Sample> alerts(String name) {
    return prometheus.query("ALERTS{alertname=\"" + name + "\"}");
  }

  private static List<String> groups(List<Sample> samples) {
    return samples.stream().map(sample -> sample.labels().getString("group")).distinct().toList();
  }

  private void checkTheStories() {
    eventually(
        () -> {
          assertThat(groups(prometheus.query("rate(sluice_group_acked_messages_total[1m]) > 0")))
              .containsExactlyInAnyOrder("billing", "shipping");
          assertThat(groups(prometheus.query("sluice_group_redelivered_messages_total > 0")))
              .containsExactly("billing");
          assertThat(groups(alerts("SluiceDeadLetters"))).containsExactly("billing");
          assertThat(groups(alerts("SluiceGroupStalled"))).containsExactly("audit");
        });
  }

  private void checkTheDashboard() throws IOException {
    Path file = compose.file("grafana", "/etc/grafana/dashboards/group-lag.json");
    JsonObject dashboard = new JsonObject(Files.readString(file));
    for (JsonObject variable : list(dashboard.getJsonObject("templating"), "list")) {
      if (variable.getString("type").equals("query")) {
        Matcher query = LABEL_VALUES.matcher(variable.getString("query"));
        assertThat(query.matches()).isTrue();
        assertThat(prometheus.query(withVariables(query.group(1))))
            .isNotEmpty()
            .allMatch(sample -> sample.labels().containsKey(query.group(2)));
      }
    }
    assertThat(list(dashboard, "panels"))
        .isNotEmpty()
        .allSatisfy(
            panel ->
                assertThat(list(panel, "targets"))
                    .isNotEmpty()
                    .allSatisfy(target -> eventually(() -> check(panel, target))));
  }

  /**
   * Values suit their unit, a stat has just one above zero, and every series has what its legend
   * names.
   */
  private void check(JsonObject panel, JsonObject target) {
    String query = withVariables(target.getString("expr"));
    List<Sample> samples = prometheus.query(query);
    double most =
        switch (panel.getJsonObject("fieldConfig").getJsonObject("defaults").getString("unit")) {
          case "percentunit" -> 1;
          case "s", "cps" -> 300;
          case "bytes" -> 1 << 30;
          default -> 10_000;
        };
    assertThat(samples)
        .as(query)
        .isNotEmpty()
        .allSatisfy(sample -> assertThat(sample.value()).isBetween(0.0, most));
    if (panel.getString("type").equals("stat")) {
      assertThat(samples).as(query).singleElement().matches(sample -> sample.value() > 0);
    } else if (panel.getString("type").equals("table")) {
      assertThat(groups(samples))
          .as(query)
          .containsExactlyInAnyOrder("audit", "billing", "shipping");
    }
    Pattern.compile("\\{\\{(?!db)(\\w+)}}")
        .matcher(target.getString("legendFormat", ""))
        .results()
        .forEach(
            label ->
                assertThat(samples)
                    .as(query)
                    .allMatch(sample -> sample.labels().containsKey(label.group(1))));
  }

  private String withVariables(String query) {
    return query
        .replace("$instance", "127.0.0.1:" + ports.http())
        .replace("$topic", ".*")
        .replace("$group", ".*")
        .replace("$__rate_interval", "1m");
  }

  /** With its thresholds taken away, an alert has series only if its names and labels all match. */
  private void checkTheAlerts() throws IOException {
    String cases =
        Files.readString(LocalCompose.PROJECT.resolve("deploy/prometheus/alerts.test.yml"));
    String manual = Files.readString(LocalCompose.PROJECT.resolve("docs/monitoring.md"));
    Stream<JsonObject> rules =
        list(prometheus.get("rules").getJsonObject("data"), "groups").stream()
            .flatMap(group -> list(group, "rules").stream());
    assertThat(rules)
        .isNotEmpty()
        .allSatisfy(
            rule -> {
              String query = rule.getString("query");
              assertThat(rule.getString("health")).isEqualTo("ok");
              assertThat(prometheus.query(query.replaceAll("(==|<|>) [\\d.]+", "> -Inf")))
                  .isNotEmpty();
              assertThat(METRIC.matcher(query).results())
                  .allSatisfy(metric -> assertThat(prometheus.query(metric.group())).isNotEmpty());
              assertThat(List.of(cases, manual))
                  .allMatch(text -> text.contains(rule.getString("name")));
            });
  }
}
