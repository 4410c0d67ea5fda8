package io.sluice.broker.cli;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The {@code sluice} command. A failure is one line on standard error, and an {@link Exit}. */
@Command(
    name = "sluice",
    description = "A durable message broker.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT)
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          ServeCommand.class,
          PublishCommand.class,
          ConsumeCommand.class,
          TailCommand.class,
          TopCommand.class,
          TopicCommand.class,
          GroupCommand.class,
          PendingCommand.class,
          ClaimCommand.class,
          DlqCommand.class,
          UserCommand.class,
          ImportCommand.class,
          BackupCommand.class,
          CheckCommand.class,
          CompletionCommand.class,
          CommandLine.HelpCommand.class);

  private Main() {}

  public static void main(String[] args) {
    if (args.length > 0 && !args[0].equals("serve")) {
      // A client command reports a failure itself, in one line.
      System.setProperty("sluice.log.libraries", "OFF");
      LogManager.getLogManager().reset();
    }
    System.exit(execute(System.getenv(), args));
  }

  static int execute(Map<String, String> environment, String... args) {
    // Reading every command's annotations would slow each start.
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(command -> args.length > 0 && command != CommandLine.HelpCommand.class)
            .filter(command -> command.getAnnotation(Command.class).name().equals(args[0]))
            .toList();
    boolean needsAll = named.isEmpty() && !List.of(args).equals(List.of("--version"));
    return commandLine(needsAll ? COMMANDS : named, environment).execute(args);
  }

  /** Returns the parser of every command. */
  static CommandLine commandLine() {
    return commandLine(COMMANDS, System.getenv());
  }

  private static CommandLine commandLine(List<Class<?>> commands, Map<String, String> environment) {
    CommandLine sluice = new CommandLine(new Main());
    commands.forEach(sluice::addSubcommand);
    Settings.addConfigOption(sluice.getCommandSpec());
    Map<String, String> exits = new LinkedHashMap<>();
    for (Exit exit : Exit.values()) {
      exits.put(String.valueOf(exit.code), exit.meaning);
    }
    sluice.getCommandSpec().usageMessage().exitCodeListHeading("Exit codes:%n").exitCodeList(exits);
    return withParserRules(sluice)
        .setExecutionStrategy(parsed -> run(parsed, environment))
        .setParameterExceptionHandler(Complaints::ofUsage)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> Complaints.ofRun(failure, parsed.originalArgs()));
  }

  static CommandLine withParserRules(CommandLine parser) {
    // Otherwise a topic named "@orders" would be read as a file of arguments.
    return parser.setExpandAtFiles(false).registerConverter(String.class, Main::decoded);
  }

  private static int run(ParseResult parsed, Map<String, String> environment) {
    Integer afterHelp = CommandLine.executeHelpRequest(parsed);
    if (afterHelp != null) {
      return afterHelp;
    }
    ParseResult command = parsed;
    while (command.hasSubcommand()) {
      command = command.subcommand();
    }
    try {
      Settings.apply(command, environment);
    } catch (IllegalArgumentException | Failure e) {
      throw new CommandLine.ExecutionException(command.commandSpec().commandLine(), "", e);
    }
    return new CommandLine.RunLast().execute(parsed);
  }

  /** The JVM turns what it cannot decode into U+FFFD, which would make different names one. */
  private static String decoded(String argument) {
    if (argument.indexOf('\uFFFD') >= 0) {
      throw new CommandLine.TypeConversionException(
          "it is not text in this locale. Set LC_ALL=C.UTF-8");
    }
    return argument;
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
