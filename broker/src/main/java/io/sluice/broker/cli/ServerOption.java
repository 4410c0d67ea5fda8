package io.sluice.broker.cli;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import picocli.CommandLine.Option;

/** The option that every client command has. */
final class ServerOption {
  @Option(
      names = "--server",
      paramLabel = "URL",
      description = "The broker. Default: sluice://127.0.0.1:7400.")
  String url = "sluice://127.0.0.1:7400";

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
