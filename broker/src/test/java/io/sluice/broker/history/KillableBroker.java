package io.sluice.broker.history;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.cli.Broker;
import io.sluice.broker.cli.Metrics;
import io.sluice.broker.cli.Program;
import io.sluice.broker.testing.RespSocket;
import java.nio.file.Path;

/** The packaged broker in a process of its own, which comes back on the same ports and data. */
final class KillableBroker implements AutoCloseable {
  private static final String FILLER = "x".repeat(2 << 20);

  final Broker.Ports ports;
  private final Path directory;
  private Program program;

  KillableBroker(Path directory) {
    this.directory = directory;
    program = serve(new Broker.Ports(0, 0, 0));
    ports = program.ready();
  }

  String url() {
    return "sluice://127.0.0.1:" + ports.grpc();
  }

  /** Kills it with signal 9. */
  void kill() {
    requireAlive();
    program.close();
  }

  void restart() {
    program = serve(ports);
    program.ready();
  }

  /** Fills the journal until there is a checkpoint, so that the next start has one to load. */
  void forceCheckpoint() {
    long before = checkpoints();
    try (RespSocket client = new RespSocket(ports.resp())) {
      eventually(
          () -> {
            client.callWith("XADD", "filler", "MAXLEN", "0", "*", "value", FILLER);
            assertThat(checkpoints()).isGreaterThan(before);
          });
    }
  }

  private long checkpoints() {
    return Metrics.of(ports).get("sluice_checkpoints_total");
  }

  void requireAlive() {
    assertThat(program.process.isAlive())
        .as("The broker runs. It said: %s", program.errors())
        .isTrue();
  }

  private Program serve(Broker.Ports wanted) {
    return new Program(directory, Program.serve(Program.SLUICE_JAR, wanted));
  }

  @Override
  public void close() {
    program.close();
  }
}
