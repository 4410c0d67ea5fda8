package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.storage.DataFiles;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.broker.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;

/** {@code backup} and {@code check}, as real processes. */
class BackupIT extends ScratchFixture {
  private Program sluice(String arguments) {
    return closeLater(new Program(directory, Program.command(Program.SLUICE_JAR, arguments)));
  }

  @Test
  void aBackupIsCheckedDamagedSalvagedAndServed() throws IOException {
    Program server =
        closeLater(
            new Program(directory, Program.serve(Program.SLUICE_JAR, new Broker.Ports(0, 0, 0))));
    Broker.Ports ports = server.ready();
    RespSocket resp = closeLater(new RespSocket(ports.resp()));
    for (int id = 1; id <= 30; id++) {
      resp.callWith("XADD", "orders\033", id + "-0", "value", "x".repeat(100_000));
    }
    String backup = "backup copy --server sluice://127.0.0.1:" + ports.grpc();
    Path copy = directory.resolve("copy");

    assertThat(sluice(backup).succeeded())
        .startsWith("Copied 30 messages in 1 topic")
        .hasLineCount(1);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(copy)))
        .isEqualTo("rwx------");
    sluice(backup).assertFails(1, "not an empty directory");
    sluice("check").assertFails(1, "in use");
    assertThat(sluice("check --data-dir copy").succeeded())
        .isEqualTo("copy is sound: 30 messages in 1 topic.\n");

    Path segment = DataFiles.list(copy.resolve("segments")).get(0);
    DataFiles.flip(segment, 5000, 0);
    Program salvage = sluice("check --data-dir copy --salvage saved");
    assertThat(salvage.exitCode()).isEqualTo(1);
    assertThat(salvage.output())
        .contains(segment.getFileName() + " is damaged at offset 4096")
        .contains("topic \"orders\\x1b\" lacks 2 messages from 1-0 to 2-0")
        .endsWith("copy is damaged in 1 place. Saved 28 messages in 1 topic to saved.\n");
    TestBroker restored = closeLater(new TestBroker(directory.resolve("saved")));
    assertThat(closeLater(restored.resp()).callWith("XLEN", "orders\033")).contains("28");
  }
}
