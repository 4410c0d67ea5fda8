package io.sluice.broker.cli;

import static io.sluice.broker.cli.Program.SLUICE_JAR;
import static io.sluice.broker.testing.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.producer.Producer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * What the packaged command does when things go wrong. The broker at hand has the directory "data".
 */
class CommandLineIT extends BrokerFixture {
  private static final String FREE_PORTS = " --grpc-port 0 --resp-port 0 --http-port 0";

  private Program sluice(String arguments) {
    return closeLater(new Program(directory, client(arguments)));
  }

  private ProcessBuilder client(String arguments) {
    ProcessBuilder command = Program.command(SLUICE_JAR, arguments);
    command.environment().put("SLUICE_SERVER", broker.url());
    return command;
  }

  private GroupInfo group() {
    return closeLater(Admin.connect(broker.url())).describeGroup("t", "g").join();
  }

  @Test
  void aLockedDataDirectoryIsOneLine() {
    sluice("serve" + FREE_PORTS).assertFails(1, "data is in use by another broker");
  }

  @Test
  void aPortInUseIsOneLine() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      int port = taken.getLocalPort();
      sluice("serve --data-dir other --grpc-port 0 --http-port 0 --resp-port " + port)
          .assertFails(1, "RESP on 127.0.0.1:" + port + ": Address already in use", "--resp-port");
    }
  }

  @Test
  void aDamagedJournalIsOneLine() throws IOException {
    broker.stop();
    Files.writeString(directory.resolve("data/journal/00000000000000000001.journal"), "rubbish");

    sluice("serve" + FREE_PORTS)
        .assertFails(1, "00000000000000000001.journal is damaged at offset 0");
  }

  @Test
  void wrongUsageIsOneLine() {
    sluice("serve --bind 0.0.0.0 --data-dir new" + FREE_PORTS).assertFails(2, "--allow-anonymous");
    sluice("serve --grpc-port 7401").assertFails(2, "must differ");
    sluice("serve --fsync no").assertFails(2, "--fsync", "'no' is not always or everysec");
    sluice("consume t").assertFails(2, "--group", "sluice consume --help");
    sluice("publish t --server localhost").assertFails(2, "sluice://[user:password@]host");
  }

  @Test
  void aBrokerThatIsNotThereIsOneLineAndNoWait() {
    for (int wrongPort : new int[] {broker.ports().resp(), broker.ports().http()}) {
      sluice("publish t --server sluice://127.0.0.1:" + wrongPort).assertFails(5, "its gRPC port");
    }
    broker.stop();
    sluice("publish t").assertFails(5, "Cannot reach the broker");
  }

  @Test
  void aNameThatTheLocaleCannotDecodeIsRefusedRatherThanChanged() {
    ProcessBuilder publish = client("publish");
    publish.command().addAll(0, List.of("sh", "-c", "exec \"$@\" \"$(printf 'caf\\351')\"", "sh"));
    publish.environment().put("LC_ALL", "C.UTF-8");

    closeLater(new Program(directory, publish)).assertFails(2, "not text in this locale");
  }

  @Test
  void aSignalGivesBackABatchThatABlockedOutputHolds() throws IOException {
    closeLater(Producer.connect(broker.url())).send("t", new byte[1 << 20]).join();
    Process consuming = client("consume t --group g").start();
    closeLater(consuming::destroyForcibly);
    assertThat(consuming.getInputStream().read()).isZero();
    assertThat(sluice("consume t --group g --drain"))
        .satisfies(Program::succeeded)
        .extracting(Program::errors)
        .asString()
        .contains("others hold");

    consuming.toHandle().destroy();
    consuming.onExit().join();
    assertThat(sluice("consume t --group g --drain").succeeded()).hasSize((1 << 20) + 1);
  }

  @Test
  void aLineThatIsTooLongEndsThePublishAndSaysHowFarItGot() throws IOException {
    Files.writeString(directory.resolve("in"), "a\nb\n" + "x".repeat(4 << 20) + "\nc\n");
    ProcessBuilder publish = client("publish t").redirectInput(directory.resolve("in").toFile());

    closeLater(new Program(directory, publish)).assertFails(8, "Line 3 is over", "published: 2.");
    assertThat(sluice("consume t --group g --drain").succeeded()).isEqualTo("a\nb\n");
  }

  @Test
  void linesFlowAsTheyAreTypedAndASignalLeavesNothingPending() throws IOException {
    Program consuming = sluice("consume t --group g");
    Program publishing = sluice("publish t");
    try (OutputStream typed = publishing.process.getOutputStream()) {
      typed.write("one\n".getBytes(UTF_8));
      typed.flush();
      eventually(() -> assertThat(consuming.output()).isEqualTo("one\n"));
    }
    assertThat(publishing.succeeded()).isEmpty();

    consuming.process.destroy();
    consuming.exitCode();
    assertThat(consuming.errors()).isEmpty();
    assertThat(group().pending()).isZero();
  }

  @Test
  void whatCouldNotBePrintedIsNotAcked() throws IOException {
    Process consuming = client("consume t --group g --max 1").start();
    closeLater(consuming::destroyForcibly);
    consuming.getInputStream().close();
    closeLater(Producer.connect(broker.url())).send("t", "kept".getBytes(UTF_8)).join();

    assertThat(consuming.onExit().join().exitValue()).isEqualTo(1);
    assertThat(sluice("consume t --group g --drain").succeeded()).isEqualTo("kept\n");
  }
}
