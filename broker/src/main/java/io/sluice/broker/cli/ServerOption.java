package io.sluice.broker.cli;

import picocli.CommandLine.Option;

/** The option that every client command has. */
final class ServerOption {
  @Option(
      names = "--server",
      paramLabel = "URL",
      description = "The broker. Default: sluice://127.0.0.1:7400.")
  String url = "sluice://127.0.0.1:7400";
}
