package io.sluice.broker.cli;

import static io.sluice.broker.testing.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The packaged command on a terminal, which util-linux's {@code script} provides. */
@Tag("external")
class TerminalIT extends CommandFixture {
  private Program atTerminal(String arguments) {
    // A build that runs in the background ignores Ctrl-C, and so would all that it starts.
    String line =
        "exec env --default-signal=INT '"
            + String.join("' '", Program.SLUICE_JAR)
            + "' "
            + arguments;
    ProcessBuilder command = new ProcessBuilder("script", "-qfec", line, "/dev/null");
    command
        .environment()
        .putAll(Map.of("TERM", "xterm", "SHELL", "/bin/sh", "SLUICE_SERVER", broker.url()));
    return closeLater(new Program(directory, command));
  }

  private static void answer(Program program, String prompt, String keys) throws IOException {
    eventually(() -> assertThat(program.output()).contains(prompt));
    program.process.getOutputStream().write(keys.getBytes(UTF_8));
    program.process.getOutputStream().flush();
  }

  @Test
  void aPasswordIsAskedForTwiceAndNotShown() throws IOException {
    Program add = atTerminal("user add root --admin '*'");
    answer(add, "New password for root: ", "hunter22\n");
    answer(add, "again: ", "hunter22\n");

    assertThat(add.succeeded()).doesNotContain("hunter22");
    assertThat(
            sluice("user whoami --server " + broker.url().replace("//", "//root:hunter22@")).rows())
        .contains("user root");
  }

  @Test
  void topRedrawsAndGivesTheScreenBack() throws IOException {
    Program top = atTerminal("top --interval 100ms");
    eventually(() -> assertThat(top.output()).contains("groups 0"));
    sluice("group set orders billing").rows();
    answer(top, "billing", "\003");

    top.exitCode();
    assertThat(top.output()).startsWith("\033[?1049h").endsWith("\033[?25h\033[?1049l");
  }

  @Test
  void aValueCannotCommandTheTerminalAndADeleteAsksFirst() throws IOException {
    sluice("publish t", "\033[2J\n").rows();
    assertThat(atTerminal("tail t").succeeded()).isEqualTo("\\x1b[2J\r\n");

    Program delete = atTerminal("topic delete t");
    answer(delete, "1 message", "\n");
    assertThat(delete.exitCode()).isOne();
    assertThat(stored("t")).hasSize(1);
  }
}
