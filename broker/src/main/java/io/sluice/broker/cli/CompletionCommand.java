package io.sluice.broker.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code sluice completion}. */
@Command(
    name = "completion",
    description = {
      "Prints a script with which a shell completes commands and options.",
      "Load it with: source <(sluice completion bash)"
    })
final class CompletionCommand implements Runnable {
  @Parameters(paramLabel = "SHELL", description = "bash or zsh.")
  String shell = "";

  @Override
  public void run() {
    if (!shell.equals("bash") && !shell.equals("zsh")) {
      throw new IllegalArgumentException("The shell must be bash or zsh.");
    }
    // The one script serves both: in zsh it loads that shell's support for bash's completions.
    StandardOutput.print(AutoComplete.bash("sluice", Main.commandLine()));
  }
}
