package io.sluice.broker.cli;

import io.sluice.client.SluiceException;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ScopeType;

/** The {@code sluice} command. A failure is one line, with exit code 1, or 2 for a wrong usage. */
@Command(
    name = "sluice",
    description = "A durable message broker.",
    footer = "%nEach option may also be a variable: --data-dir is SLUICE_DATA_DIR.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    subcommands = {
      ServeCommand.class,
      PublishCommand.class,
      ConsumeCommand.class,
      TopicCommand.class,
      GroupCommand.class,
      DlqCommand.class,
      BackupCommand.class,
      CheckCommand.class
    })
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    if (args.length > 0 && !args[0].equals("serve")) {
      // A client command reports a failure itself, in one line.
      System.setProperty("sluice.log.libraries", "OFF");
      LogManager.getLogManager().reset();
    }
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main())
        // Otherwise a topic named "@orders" would be read as a file of arguments.
        .setExpandAtFiles(false)
        .registerConverter(String.class, Main::decoded)
        .setDefaultValueProvider(Main::fromEnvironment)
        .setParameterExceptionHandler(
            (e, ignored) -> {
              String help = e.getCommandLine().getCommandSpec().qualifiedName() + " --help";
              return report(e.getMessage() + ". See '" + help + "'.", ExitCode.USAGE);
            })
        .setExecutionExceptionHandler((e, command, parsed) -> explain(e));
  }

  /** The JVM turns what it cannot decode into U+FFFD, which would make different names one. */
  private static String decoded(String argument) {
    if (argument.indexOf('\uFFFD') >= 0) {
      throw new CommandLine.TypeConversionException(
          "it is not text in this locale. Set LC_ALL=C.UTF-8");
    }
    return argument;
  }

  private static @Nullable String fromEnvironment(ArgSpec argument) {
    if (argument instanceof OptionSpec option && !option.usageHelp() && !option.versionHelp()) {
      String name = option.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
      String value = System.getenv("SLUICE_" + name);
      return value == null || value.isEmpty() ? null : value;
    }
    return null;
  }

  private static int explain(Exception thrown) throws Exception {
    Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
    if (cause instanceof Failure || cause instanceof SluiceException) {
      return report(cause.getMessage(), ExitCode.SOFTWARE);
    }
    if (cause instanceof IllegalArgumentException) {
      return report(cause.getMessage(), ExitCode.USAGE);
    }
    throw thrown;
  }

  private static int report(@Nullable String problem, int exitCode) {
    note(String.valueOf(problem));
    return exitCode;
  }

  /** Writes one line to standard error. */
  static void note(String text) {
    System.err.println("sluice: " + Printable.of(text));
  }

  static void refuseBoth(boolean hasFirst, String first, boolean hasSecond, String second) {
    if (hasFirst && hasSecond) {
      throw new IllegalArgumentException("Give %s or %s, not both.".formatted(first, second));
    }
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"sluice " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
