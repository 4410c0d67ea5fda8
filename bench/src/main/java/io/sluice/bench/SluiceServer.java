package io.sluice.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Starts the broker as a user would, with its defaults. */
final class SluiceServer {
  static final String NAME = "sluice";

  /** For a port that the benchmark does not use. */
  static final int ANY_PORT = 0;

  private SluiceServer() {}

  static ChildProcess start(Workspace workspace, Path directory, int grpcPort, int respPort)
      throws IOException {
    return start(workspace, directory, grpcPort, respPort, Map.of());
  }

  static ChildProcess start(
      Workspace workspace,
      Path directory,
      int grpcPort,
      int respPort,
      Map<String, String> environment)
      throws IOException {
    return workspace.start(
        directory.getFileName() + "-server",
        List.of(
            workspace.projectRoot().resolve("bin/sluice").toString(),
            "serve",
            "--data-dir=" + directory,
            "--bind=" + Loopback.HOST,
            "--grpc-port=" + grpcPort,
            "--resp-port=" + respPort,
            "--http-port=" + ANY_PORT),
        environment);
  }

  static String url(int grpcPort) {
    return "sluice://" + Loopback.HOST + ":" + grpcPort;
  }
}
