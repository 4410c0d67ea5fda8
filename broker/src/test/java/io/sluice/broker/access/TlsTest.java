package io.sluice.broker.access;

import static io.sluice.broker.testing.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.cli.Security;
import io.sluice.broker.testing.Authority;
import io.sluice.broker.testing.Authority.Issued;
import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.Eventually;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.TestBroker;
import io.sluice.client.Admin;
import io.sluice.client.Grant;
import io.sluice.client.UserChange;
import io.sluice.consumer.Consumer;
import io.sluice.producer.Producer;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TlsTest extends BrokerFixture {
  private Authority authority;
  private Issued server;

  @Override
  protected TestBroker newBroker(Path dataDir) {
    return new TestBroker(dataDir, 64 << 20);
  }

  @BeforeEach
  void issue() throws Exception {
    authority = new Authority(directory.resolve("ours"));
    server = authority.issue("broker");
  }

  private void serve(Path clientAuthorities) {
    broker.restartWith(
        new Security(
            null,
            false,
            List.of(),
            new Tls(server.certificate(), server.key(), clientAuthorities)));
  }

  private String url() {
    return broker.url().replace("sluice:", "sluices:");
  }

  private Admin.Builder admin() {
    return Admin.builder(url()).trust(authority.file);
  }

  private RespSocket resp(Issued own) throws Exception {
    return closeLater(
        new RespSocket(authority.context(own).getSocketFactory(), broker.ports().resp(), 30_000));
  }

  private int status(String path, Issued own) throws Exception {
    return HttpClient.newBuilder()
        .sslContext(authority.context(own))
        .build()
        .send(
            HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + broker.ports().http() + path))
                .build(),
            HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }

  @Test
  void everyPortCarriesItsWorkOverTls() throws Exception {
    serve(null);
    String large = "v".repeat(2 << 20);
    Producer producer = closeLater(Producer.builder(url()).trust(authority.file).connect());
    Consumer consumer = closeLater(Consumer.builder(url()).trust(authority.file).connect());
    List<String> seen = new CopyOnWriteArrayList<>();
    consumer.subscribe("t", "g", message -> seen.add(message.valueAsString()));

    producer.send("t", large.getBytes(UTF_8)).join();
    resp(null).call("XADD t * value small");

    eventually(
        () ->
            assertThat(seen.stream().map(String::length))
                .containsExactlyInAnyOrder(large.length(), 5));
    assertThat(resp(null).call("XRANGE t - +").length()).isGreaterThan(large.length());
    assertThat(status("/metrics", null)).isEqualTo(200);
  }

  @Test
  void aRedisClientThatEndsItsInputGetsItsRepliesAndTheEnd() throws Exception {
    serve(null);
    RespSocket redis = resp(null);
    redis.send("XADD t 1-1 f v");
    redis.endInput();

    assertThat(redis.read()).isEqualTo("'1-1'");
    assertThatThrownBy(redis::read).hasCauseInstanceOf(EOFException.class);
  }

  @Test
  void handshakesThatNeverEndGiveWayToNewOnes() throws Exception {
    serve(null);
    RespSocket working = resp(null);
    working.call("PING");
    List<Socket> stuck = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      stuck.add(closeLater(new Socket(InetAddress.getLoopbackAddress(), broker.ports().resp())));
    }

    assertThat(resp(null).call("CONFIG GET maxclients")).contains("'512'");
    // Well before the 10 s that a handshake may take.
    stuck.get(0).setSoTimeout(3_000);
    assertThat(stuck.get(0).getInputStream().read()).isEqualTo(-1);
    assertThat(working.call("PING")).isEqualTo("+PONG");
  }

  @Test
  void aClientRefusesABrokerThatItCannotVerifyAndSaysWhy() throws Exception {
    serve(null);
    Authority other = new Authority(directory.resolve("other"));

    assertThatThrownBy(closeLater(Admin.builder(url()).trust(other.file).connect()).ping()::join)
        .hasMessageContainingAll("certification path", "--ca-cert");
    assertThatThrownBy(
            closeLater(
                        Admin.builder(url().replace("127.0.0.1", "localhost"))
                            .trust(authority.file)
                            .connect())
                    .ping()
                ::join)
        .hasMessageContaining("localhost found");
    assertThatThrownBy(closeLater(Admin.connect(broker.url())).ping()::join)
        .hasMessageContaining("sluices://");
    assertThatThrownBy(() -> Admin.builder(broker.url()).trust(authority.file))
        .hasMessageContaining("sluices://");
    assertThatThrownBy(() -> closeLater(broker.resp()).call("PING"))
        .isInstanceOf(UncheckedIOException.class);
  }

  @Test
  void aClientCertificateIsDemandedAndLogsItsUserIn() throws Exception {
    serve(authority.file);
    Issued root = authority.issue("root");
    Issued nobody = authority.issue("nobody");
    Issued forged = new Authority(directory.resolve("other/ours")).issue("root");
    Admin asRoot = closeLater(admin().clientCertificate(root.certificate(), root.key()).connect());

    assertThat(closeLater(admin().connect()).ping())
        .failsWithin(Duration.ofSeconds(30))
        .withThrowableOfType(ExecutionException.class);
    assertThatThrownBy(() -> resp(null).call("PING")).isInstanceOf(UncheckedIOException.class);
    assertThat(status("/metrics", null)).isEqualTo(403);
    assertThat(status("/health", null)).isEqualTo(200);

    asRoot.users().create("root", UserChange.NONE.withNoPassword().grant(Grant.admin("*"))).join();
    assertThat(asRoot.users().whoAmI().join().name()).isEqualTo("root");
    assertThat(resp(root).call("CLIENT INFO")).contains("user=root");
    assertThat(status("/metrics", root)).isEqualTo(200);
    assertThat(resp(nobody).call("PING")).startsWith("-NOAUTH");
    assertThat(status("/metrics", nobody)).isEqualTo(401);
    assertThatThrownBy(() -> resp(forged).call("PING")).isInstanceOf(UncheckedIOException.class);
    assertThatThrownBy(() -> status("/metrics", forged)).isInstanceOf(IOException.class);
  }

  @Test
  void renewedFilesReachEveryPortOnceTheyFitAndOpenConnectionsGoOn() throws Exception {
    serve(authority.file);
    Issued client = authority.issue("client");
    Issued renewed = authority.issue("renewed");
    RespSocket open = resp(client);
    open.call("PING");

    Files.copy(renewed.certificate(), server.certificate(), StandardCopyOption.REPLACE_EXISTING);
    Eventually.pause(1_500);
    assertThat(subjects(client)).containsOnly("CN=broker");
    Files.copy(renewed.key(), server.key(), StandardCopyOption.REPLACE_EXISTING);

    eventually(() -> assertThat(subjects(client)).containsOnly("CN=renewed"));
    assertThat(open.call("PING")).isEqualTo("+PONG");
    assertThat(
            closeLater(admin().clientCertificate(client.certificate(), client.key()).connect())
                .listTopics()
                .join())
        .isEmpty();
    assertThatThrownBy(() -> resp(null).call("PING")).isInstanceOf(UncheckedIOException.class);
    assertThat(status("/health", null)).isEqualTo(200);
  }

  private List<String> subjects(Issued client) {
    List<String> subjects = new ArrayList<>();
    for (int port : List.of(broker.ports().grpc(), broker.ports().resp(), broker.ports().http())) {
      try (SSLSocket socket =
          (SSLSocket)
              authority.context(client).getSocketFactory().createSocket("127.0.0.1", port)) {
        subjects.add(socket.getSession().getPeerPrincipal().getName());
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
    return subjects;
  }

  @Test
  void aFileThatDoesNotFitIsNamedWithoutItsContents() throws Exception {
    Issued other = authority.issue("other");
    Path windows =
        Files.writeString(
            directory.resolve("windows.key"),
            "\uFEFF" + Files.readString(server.key()).replaceAll("\r?\n", "\r\n"));

    assertThat(new Tls(server.certificate(), windows, null).read().getKeyCertOptions()).isNotNull();
    assertThatThrownBy(new Tls(server.certificate(), other.key(), null)::read)
        .hasMessageContaining("other.key does not belong");
    Issued expired = authority.issue("expired", Instant.now().minusSeconds(60));
    assertThatThrownBy(new Tls(expired.certificate(), expired.key(), null)::read)
        .hasMessageContaining("expired.pem expired at");
    assertThatThrownBy(new Tls(server.key(), server.certificate(), null)::read)
        .hasMessageContaining("broker.key holds no certificate");
    assertThatThrownBy(new Tls(server.certificate(), authority.file, null)::read)
        .hasMessageContaining("ca.pem holds no key");
    assertThatThrownBy(new Tls(server.certificate(), server.key(), directory.resolve("none"))::read)
        .hasMessageContaining("Cannot read");
  }
}
