package io.sluice.broker.cli;

import io.sluice.client.Admin;
import io.sluice.client.ClientBuilder;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that every client command has. */
final class ServerOption {
  @Option(
      names = "--server",
      paramLabel = "URL",
      description = "The broker. Default: sluice://127.0.0.1:7400.")
  String url = "sluice://127.0.0.1:7400";

  /** Begins a client of this broker, given its class's {@code builder} method. */
  <B extends ClientBuilder<B>> B client(Function<String, B> builder) {
    return builder.apply(url);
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
