package io.sluice.broker.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.cli.Security;
import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.HttpSocket;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.TestBroker;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The console's API on a broker with no users, where only the browser's headers protect it. */
class ApiTest extends BrokerFixture {
  private static final String DELETE = "POST /api/Admin/DeleteTopic";

  @Override
  protected TestBroker newBroker(Path dataDir) {
    return TestBroker.cold(dataDir, 1024);
  }

  private HttpSocket.Reply ask(String request, String body, String... headers) {
    return HttpSocket.ask(broker.ports().http(), request, body, headers);
  }

  @Test
  void pagesOfOtherSitesCanNeitherReadNorChangeAnything() {
    RespSocket redis = closeLater(broker.resp());
    redis.call("XADD t * f v");
    String rebound = "rebound.example:" + broker.ports().http();

    for (String headers :
        List.of(
            "Origin: http://other.example",
            "Origin: null",
            "Origin: http://127.0.0.1:1",
            "Sec-Fetch-Site: cross-site",
            "Sec-Fetch-Site: same-site",
            "Host: " + rebound,
            "Host: 127.0.0.1.other.example",
            "Host: localhost.other.example",
            "Host: %1$s,Origin: http://%1$s,Sec-Fetch-Site: same-origin".formatted(rebound))) {
      assertThat(ask(DELETE, "{\"topic\":\"t\"}", headers.split(",")).status())
          .as(headers)
          .isEqualTo(403);
      assertThat(ask("GET /metrics", "", headers.split(",")).status()).as(headers).isEqualTo(403);
    }
    assertThat(ask(DELETE, "{\"topic\":\"t\"}", "Content-Type: text/plain").status())
        .isEqualTo(400);
    assertThat(ask("OPTIONS /api/Admin/DeleteTopic", "", "Origin: http://other.example").head())
        .doesNotContainIgnoringCase("Access-Control");
    assertThat(redis.call("XLEN t")).isEqualTo(":1");
  }

  @Test
  void itsOwnPagesLinksAndProbesAreAnswered() {
    broker.restartWith(new Security(null, false, List.of("Sluice.Internal"), null));

    for (String host : List.of("localhost:1", "[::1]:1", "10.1.2.3", "sluice.internal:1")) {
      assertThat(
              ask("POST /api/Admin/ListTopics", "{}", "Host: " + host, "Origin: http://" + host)
                  .status())
          .as(host)
          .isEqualTo(200);
    }
    assertThat(ask("GET /", "", "Sec-Fetch-Site: cross-site").status()).isEqualTo(200);
    assertThat(ask("GET /ready", "", "Host: balancer.example").status()).isEqualTo(200);
  }

  @Test
  void idleConnectionsGiveWayToNewOnes() throws IOException {
    List<Socket> idle = new ArrayList<>();
    for (int i = 0; i < 520; i++) {
      idle.add(closeLater(new Socket(InetAddress.getLoopbackAddress(), broker.ports().http())));
    }

    assertThat(ask("GET /health", "").status()).isEqualTo(200);
    assertThat(idle.get(0).getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void aCallReadsFromDiskInTheDatabaseThatItNames() {
    RespSocket redis = closeLater(broker.resp());
    redis.call("SELECT 3");
    IntStream.rangeClosed(1, 500)
        .forEach(i -> redis.call("XADD t " + i + "-1 value " + "v".repeat(100)));
    broker.restart();

    HttpSocket.Reply reply =
        ask("POST /api/Broker/Read", "{\"topic\":\"t\",\"maxMessages\":400}", "sluice-db: 3");

    assertThat(new JsonObject(reply.body()).getJsonArray("messages")).hasSize(400);
    assertThat(new JsonObject(reply.body()).getJsonObject("next").getString("ms")).isEqualTo("401");
    assertThat(ask("POST /api/Broker/Read", "{\"topic\":\"t\"}").body())
        .contains("TOPIC_NOT_FOUND");
  }

  @Test
  void badRequestsAreRefusedAndTheNextIsAnswered() {
    for (String body :
        List.of(
            "{",
            "[]",
            "{\"topik\":\"t\"}",
            "{\"pageSize\":-1}",
            "[".repeat(60_000),
            "{\"pageSize\":" + "[".repeat(30_000) + "]".repeat(30_000) + "}")) {
      assertThat(ask("POST /api/Admin/ListTopics", body).status()).isEqualTo(400);
    }
    assertThat(ask("POST /api/Admin/ListGroups", "{\"pageToken\":\"fw==\"}").status())
        .isEqualTo(400);
    assertThat(ask("POST /api/Admin/ListTopics", "{}", "sluice-db: 16").status()).isEqualTo(400);
    assertThat(ask("POST /api/Admin/ListTopics", " ".repeat(66_000)).status()).isEqualTo(413);
    assertThat(ask("POST /api/Broker/Publish", "{}").status()).isEqualTo(404);
    assertThat(ask("POST /api/Admin/ListTopics", "").body()).isEqualTo("{}");
  }
}
