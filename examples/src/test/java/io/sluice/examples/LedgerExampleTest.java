package io.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.embedded.SluiceExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the Python and Node clients, which check their own results. README.md says what they need.
 */
@Tag("external")
class LedgerExampleTest {
  private static final Path PROTOS = Path.of("../proto/src/main/protobuf");
  private static final String LAST_CHECK = "its error names the value: true";

  @RegisterExtension static final SluiceExtension sluice = new SluiceExtension();

  @TempDir Path scratch;

  @Test
  void python() throws Exception {
    List<String> protoc = new ArrayList<>(List.of("python3", "-m", "grpc_tools.protoc"));
    protoc.addAll(
        List.of("-I" + PROTOS, "--python_out=" + scratch, "--grpc_python_out=" + scratch));
    try (Stream<Path> files = Files.list(PROTOS.resolve("sluice/v1"))) {
      files.map(Path::toString).forEach(protoc::add);
    }
    run(protoc);
    // The copy finds these stubs, and not any that were made by hand beside the original.
    Path script = Files.copy(Path.of("python/ledger.py"), scratch.resolve("ledger.py"));
    assertThat(run(List.of("python3", script.toString(), address())))
        .containsIgnoringCase(LAST_CHECK);
  }

  @Test
  void node() throws Exception {
    assertThat(run(List.of("node", "node/ledger.mjs", address()))).contains(LAST_CHECK);
  }

  private static String address() {
    return sluice.broker().host() + ":" + sluice.broker().grpcPort();
  }

  /** Returns the output of a command, which must succeed. */
  private String run(List<String> command) throws IOException, InterruptedException {
    Path log = scratch.resolve("output");
    Process process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      boolean ended = process.waitFor(60, TimeUnit.SECONDS);
      String output = Files.readString(log);
      assertThat(ended).as("%s ends in time. It printed:%n%s", command, output).isTrue();
      assertThat(process.exitValue()).as("%s printed:%n%s", command, output).isZero();
      return output;
    } finally {
      process.destroyForcibly();
    }
  }
}
