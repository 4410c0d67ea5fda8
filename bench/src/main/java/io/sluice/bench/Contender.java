package io.sluice.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** One system in one row. It holds no state, as its two halves run in different JVMs. */
interface Contender {
  String name();

  /** The settings that matter to the result, for the report. */
  String settings();

  /**
   * Runs in the runner's JVM, which then waits for the loopback port to open. The process must be
   * the server itself, because its CPU time is reported: a launcher script has to {@code exec}.
   */
  ChildProcess startServer(Workspace workspace, Path dataDirectory, int port) throws Exception;

  /** Runs in the runner's JVM, and reads the server's own counts of work that the report shows. */
  default Map<String, Double> counters(ChildProcess server)
      throws IOException, InterruptedException {
    return Map.of();
  }

  /** Runs in the client JVM and does all the set-up that stays outside the timing. */
  Round prepare(int port, String topic, int messages, int valueBytes) throws Exception;

  /** Runs in the client JVM after each round has deleted its data. */
  default void tidyServer(int port) throws Exception {}
}
