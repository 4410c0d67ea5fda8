package io.sluice.broker.cli;

import io.sluice.client.Admin;
import io.sluice.client.ClientBuilder;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every client command has. */
final class ServerOption {
  @Option(
      names = "--server",
      paramLabel = "URL",
      description =
          "The broker: sluice://[user:password@]host[:port][/db], or sluices:// for TLS. Default: sluice://127.0.0.1:7400.")
  String url = "sluice://127.0.0.1:7400";

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "Whom to log in as, with --password-file.")
  @Nullable String user;

  @Option(names = "--password-file", paramLabel = "FILE", description = "The password of --user.")
  @Nullable Path passwordFile;

  @Option(
      names = "--ca-cert",
      paramLabel = "FILE",
      description = "The PEM certificates to trust, in place of the JVM's.")
  @Nullable Path authorities;

  @Option(
      names = "--client-cert",
      paramLabel = "FILE",
      description = "A PEM certificate to show the broker.")
  @Nullable Path certificate;

  @Option(
      names = "--client-key",
      paramLabel = "FILE",
      description = "The private key of --client-cert.")
  @Nullable Path key;

  /** Read once, since the file may be a pipe. */
  private @Nullable String password;

  /** Begins a client of this broker, given its class's {@code builder} method. */
  <B extends ClientBuilder<B>> B client(Function<String, B> builder) {
    B client = builder.apply(url);
    if ((user == null) != (passwordFile == null)) {
      throw new IllegalArgumentException("Give --user and --password-file together.");
    }
    if (user != null && url.contains("@")) {
      throw new IllegalArgumentException(
          "Both --server and --user name a user. Give one, and unset SLUICE_USER or SLUICE_SERVER if that has the other.");
    }
    if ((certificate == null) != (key == null)) {
      throw new IllegalArgumentException("Give --client-cert and --client-key together.");
    }
    if (user != null && passwordFile != null) {
      password = password != null ? password : PasswordFile.read(passwordFile);
      client.login(user, password);
    }
    if (authorities != null) {
      client.trust(authorities);
    }
    if (certificate != null && key != null) {
      client.clientCertificate(certificate, key);
    }
    return client;
  }

  /** Connects, makes a call, and returns its result. */
  <T> T ask(Function<Admin, CompletableFuture<T>> call) {
    try (Admin admin = client(Admin::builder).connect()) {
      requireBroker(admin.ping());
      return call.apply(admin).join();
    }
  }

  /** Waits for a call, and returns null if it fails for one of these reasons. */
  static <T> @Nullable T unless(CompletableFuture<T> call, Reason... reasons) {
    try {
      return call.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof SluiceException refusal
          && List.of(reasons).contains(refusal.reason())) {
        return null;
      }
      throw e;
    }
  }

  /**
   * Fails at once if there is no broker to talk to, where a first call would retry for a minute.
   */
  static void requireBroker(CompletableFuture<Void> ping) {
    try {
      ping.join();
    } catch (CompletionException e) {
      String problem = String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
      throw new Failure(problem + " Check that it runs, and that --server names its gRPC port.", e);
    }
  }
}
