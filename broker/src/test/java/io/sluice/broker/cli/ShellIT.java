package io.sluice.broker.cli;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The packaged command in a shell's pipes, and its completion in a real bash. */
class ShellIT extends CommandFixture {
  private Program bash(String script) {
    ProcessBuilder command =
        new ProcessBuilder(
            "bash", "-c", "jar=(\"$@\"); sluice() { \"${jar[@]}\" \"$@\"; }\n" + script, "bash");
    command.command().addAll(Program.SLUICE_JAR);
    command.environment().put("SLUICE_SERVER", broker.url());
    return closeLater(new Program(directory, command));
  }

  @Test
  void bashCompletesCommandsAndOptions() {
    String script =
        """
        eval "$(sluice completion bash)"
        completer=$(complete -p sluice | sed 's/.*-F \\([^ ]*\\).*/\\1/')
        for COMP_LINE in 'sluice to' 'sluice user wh' 'sluice tail t --fo' 'sluice group set t g --ack' 'sluice serve --conf'; do
          read -ra COMP_WORDS <<<"$COMP_LINE"
          COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
          "$completer"
          echo ${COMPREPLY[*]}
        done
        """;

    assertThat(bash(script).succeeded().lines())
        .containsExactly("top topic", "whoami", "--follow", "--ack-deadline", "--config");
  }

  @Test
  void tailFollowsNewMessagesIntoNewPartitions() {
    sluice("publish t", "old\nlast\n").rows();
    Program tail = bash("exec \"${jar[@]}\" tail t -n 1 --follow");
    eventually(() -> assertThat(tail.output()).isEqualTo("last\n"));

    sluice("topic set t --partitions 4").rows();
    sluice("publish t --key-separator :", "a:1\nb:2\nc:3\nd:4\n").rows();
    eventually(
        () ->
            assertThat(tail.output().lines())
                .containsExactlyInAnyOrder("last", "1", "2", "3", "4"));
    sluice("topic delete t").rows();
    assertThat(tail.exitCode()).isEqualTo(3);
  }

  @Test
  void aReaderThatLeavesEndsTailQuietly() {
    sluice("publish t", "line\n".repeat(100_000)).rows();

    Program pipe = bash("sluice tail t --all | head -1; echo ${PIPESTATUS[0]}");
    assertThat(pipe.succeeded()).isEqualTo("line\n141\n");
    assertThat(pipe.errors()).isEmpty();
  }

  @Test
  void aCommandGetsHeadersAsVariablesAndTheWholeMessageAsJson() {
    sluice(
            "publish t --json",
            "{\"value\":\"v\",\"headers\":{\"trace-id\":\"$(id)\\u0000\",\"trace_id\":\"second\"}}")
        .rows();

    String script =
        "SLUICE_MESSAGE_HEADER_OLD=x sluice consume t --group g --max 1 --json --exec 'env | grep ^SLUICE_MESSAGE_HEADER_; cat'";
    assertThat(bash(script).succeeded())
        .startsWith("SLUICE_MESSAGE_HEADER_TRACE_ID=$(id)\\x00\n{\"id\":")
        .contains("\"value\":\"second\"");
  }
}
