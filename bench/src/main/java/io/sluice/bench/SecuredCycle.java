package io.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.client.Admin;
import io.sluice.client.Grant;
import io.sluice.client.UserChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The plain cycle, as a user whose grant is on a pattern, so that every request is matched. */
record SecuredCycle(String name, boolean tls) implements CycleContender {
  private static final String USER = "worker";

  /** For a broker on loopback that lives as long as the run. */
  private static final String PASSWORD = "only-for-this-run";

  @Override
  public String settings() {
    return "bin/sluice serve with a user who has admin on 'round-*'"
        + (tls ? ", and TLS with a P-256 key" : "");
  }

  @Override
  public ChildProcess startServer(Workspace workspace, Path dataDirectory, int port)
      throws IOException, InterruptedException {
    Path secrets = workspace.newDirectory(name + "-secrets");
    Map<String, String> settings = new HashMap<>();
    settings.put(
        "SLUICE_ADMIN_PASSWORD_FILE",
        Files.writeString(secrets.resolve("password"), PASSWORD).toString());
    if (tls) {
      Path key = secrets.resolve("key.pem");
      makeCertificate(certificateOf(port), key);
      settings.put("SLUICE_TLS_CERT", certificateOf(port).toString());
      settings.put("SLUICE_TLS_KEY", key.toString());
    }
    return SluiceServer.start(workspace, dataDirectory, port, SluiceServer.ANY_PORT, settings);
  }

  /** The client's JVM is told nothing but the port. */
  private static Path certificateOf(int port) {
    return Path.of(System.getProperty("java.io.tmpdir"), "sluice-bench-" + port + ".pem");
  }

  private static void makeCertificate(Path certificate, Path key)
      throws IOException, InterruptedException {
    certificate.toFile().deleteOnExit();
    String request =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench"
            + " -addext subjectAltName=IP:"
            + Loopback.HOST;
    List<String> command = new ArrayList<>(List.of(request.split(" ")));
    command.addAll(List.of("-out", certificate.toString(), "-keyout", key.toString()));
    Process openssl = new ProcessBuilder(command).redirectErrorStream(true).start();
    String said = new String(openssl.getInputStream().readAllBytes(), UTF_8);
    if (openssl.waitFor() != 0) {
      throw new BenchFailure("openssl made no certificate: " + said);
    }
  }

  @Override
  public Clients open(int port, String topic, Arrivals arrivals) {
    try (Admin admin = targetFor("admin", port).client(Admin::builder).connect()) {
      if (admin.users().list().join().size() == 1) {
        admin
            .users()
            .create(USER, UserChange.NONE.withPassword(PASSWORD).grant(Grant.admin("round-*")))
            .join();
      }
    }
    return new SluiceCycle.PlainClients(targetFor(USER, port), topic, arrivals);
  }

  private SdkTarget targetFor(String user, int port) {
    return new SdkTarget(
        "%s://%s:%s@%s:%d"
            .formatted(tls ? "sluices" : "sluice", user, PASSWORD, Loopback.HOST, port),
        tls ? certificateOf(port) : null);
  }
}
