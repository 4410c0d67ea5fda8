package io.sluice.broker.cli;

import io.sluice.client.SluiceException;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Words a command's failure as one line, which never repeats an argument that may be a secret. */
final class Complaints {
  private Complaints() {}

  static int ofUsage(ParameterException mistake, String[] args) {
    CommandSpec command = mistake.getCommandLine().getCommandSpec();
    String problem;
    if (mistake instanceof UnmatchedArgumentException extra && !extra.getUnmatched().isEmpty()) {
      problem = ofUnmatched(extra.getUnmatched().get(0), command);
    } else if (!command.subcommands().isEmpty()) {
      problem = "Give a command: " + String.join(", ", command.subcommands().keySet()) + ".";
    } else {
      // What was found in place of a value may be a whole "--option=secret".
      problem =
          String.valueOf(mistake.getMessage()).replaceFirst("( but found '[^=]*)=.*", "$1'") + ".";
    }
    return report(
        problem + " See '" + command.qualifiedName() + " --help'.", Exit.USAGE, List.of(args));
  }

  /** Picocli's own message would quote them all, and one may be a password. */
  private static String ofUnmatched(String argument, CommandSpec command) {
    if (argument.startsWith("--")) {
      String name = argument.replaceFirst("(?s)[= ].*", "");
      return "There is no option %s.%s"
          .formatted(name, Spelling.suggestion(name, command.optionsMap().keySet()));
    }
    if (argument.startsWith("-") && argument.length() > 1) {
      return "There is no option %s.".formatted(argument.substring(0, 2));
    }
    if (command.subcommands().isEmpty()) {
      return "There are too many arguments. One that has a space or a * needs quotes.";
    }
    return "There is no command '%s'.%s"
        .formatted(argument, Spelling.suggestion(argument, command.subcommands().keySet()));
  }

  /** Anything but a failure that is foreseen is a bug, and is thrown again for its stack trace. */
  static int ofRun(Exception thrown, List<String> args) throws Exception {
    Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
    if (cause instanceof Failure failure) {
      return failure.exit == Exit.OUTPUT_CLOSED
          ? failure.exit.code
          : report(failure.getMessage(), failure.exit, args);
    }
    if (cause instanceof SluiceException) {
      return report(cause.getMessage(), Exit.after(cause), args);
    }
    if (cause instanceof IllegalArgumentException) {
      return report(cause.getMessage(), Exit.USAGE, args);
    }
    throw thrown;
  }

  private static int report(@Nullable String problem, Exit exit, List<String> args) {
    String line = String.valueOf(problem);
    // A URL in the wrong place would be quoted as a bad number, or as a missing topic.
    for (String argument : args) {
      int start = argument.indexOf("://");
      int end = argument.lastIndexOf('@');
      if (start >= 0 && end > start) {
        line = line.replace(argument.substring(start + "://".length(), end + 1), "***@");
      }
    }
    Main.note(line);
    return exit.code;
  }
}
