package io.sluice.broker.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/**
 * Gives a setting that has no flag the value of its variable, or else of its key in the config
 * file.
 *
 * <p>Settings are the options that say how a broker runs, and how to reach it. The others say what
 * one command is to do, which a forgotten variable must never change.
 *
 * <p>They are not picocli's defaults, which it would show in help, quote in errors, and search for
 * dollar signs to expand.
 */
final class Settings {
  private static final String CONFIG = "--config";

  private Settings() {}

  /** Adds the option that names the file to every command, at any depth, that has settings. */
  static void addConfigOption(CommandSpec command) {
    command.subcommands().values().forEach(each -> addConfigOption(each.getCommandSpec()));
    List<OptionSpec> settings = of(command);
    if (!settings.isEmpty()) {
      String example = keyOf(settings.get(0));
      command.addOption(
          OptionSpec.builder(CONFIG)
              .paramLabel("FILE")
              .type(Path.class)
              .description(
                  "A file of settings, in lines such as '%s = ...'. A variable such as %s overrides it, and a flag overrides both. Default: SLUICE_CONFIG."
                      .formatted(example, variableOf(example)))
              .build());
    }
  }

  static void apply(ParseResult command, Map<String, String> environment) {
    List<OptionSpec> settings = of(command.commandSpec());
    if (settings.isEmpty()) {
      return;
    }
    ConfigFile file = configFile(command, environment);
    List<OptionSpec> open = new ArrayList<>(settings);
    close(open, option -> command.hasMatchedOption(option.longestName()));
    close(open, option -> setFrom(environment, option));
    close(open, option -> file != null && setFrom(file, option));
  }

  /** Removes the settings that one source gives, so that no later source changes them. */
  private static void close(List<OptionSpec> open, Predicate<OptionSpec> isGiven) {
    List<OptionSpec> given = open.stream().filter(isGiven).toList();
    open.removeAll(given);
    // Otherwise a file's user would take the place of the one in a flag's URL.
    if (given.stream()
        .anyMatch(each -> keyOf(each).equals("server") && each.<String>getValue().contains("@"))) {
      open.removeIf(each -> List.of("user", "password-file").contains(keyOf(each)));
    }
  }

  private static boolean setFrom(Map<String, String> environment, OptionSpec option) {
    String variable = variableOf(keyOf(option));
    String value = environment.getOrDefault(variable, "");
    if (!value.isEmpty()) {
      set(option, value, variable);
    }
    return !value.isEmpty();
  }

  private static boolean setFrom(ConfigFile file, OptionSpec option) {
    ConfigFile.Line line = file.get(keyOf(option));
    if (line != null) {
      set(
          option,
          option.type() == Path.class ? file.resolve(line.value()) : line.value(),
          file.placeOf(line.number()) + ": the value of '" + keyOf(option) + "'");
    }
    return line != null;
  }

  /** One file may serve a broker and its clients, so every command accepts every key. */
  static Set<String> keys() {
    return Stream.of(new ServeCommand(), new ServerOption())
        .flatMap(holder -> of(CommandSpec.forAnnotatedObject(holder)).stream())
        .map(Settings::keyOf)
        .collect(Collectors.toSet());
  }

  static String variableOf(String key) {
    return "SLUICE_" + key.replace('-', '_').toUpperCase(Locale.ROOT);
  }

  private static List<OptionSpec> of(CommandSpec command) {
    Object holder = command.userObject();
    if (holder instanceof ServeCommand || holder instanceof ServerOption) {
      return command.options().stream()
          .filter(
              each ->
                  !each.usageHelp() && !each.versionHelp() && !each.longestName().equals(CONFIG))
          .toList();
    }
    if (holder instanceof CheckCommand) {
      return List.of(command.findOption("--data-dir"));
    }
    return command.mixins().values().stream().flatMap(mixin -> of(mixin).stream()).toList();
  }

  private static String keyOf(OptionSpec option) {
    return option.longestName().substring("--".length());
  }

  private static @Nullable ConfigFile configFile(
      ParseResult command, Map<String, String> environment) {
    if (command.hasMatchedOption(CONFIG)) {
      return new ConfigFile(command.matchedOption(CONFIG).getValue(), keys());
    }
    String variable = environment.getOrDefault(variableOf("config"), "");
    return variable.isEmpty() ? null : new ConfigFile(Path.of(variable), keys());
  }

  /** A copy of the option is bound to the same field, and reads the value just as a flag's. */
  private static void set(OptionSpec option, String value, String source) {
    try {
      Main.withParserRules(
              new CommandLine(CommandSpec.create().addOption(option.toBuilder().build())))
          .parseArgs(option.longestName() + "=" + value);
    } catch (ParameterException e) {
      String expected =
          option.typeInfo().isBoolean() ? "true or false" : "a valid " + option.paramLabel();
      throw new IllegalArgumentException(
          source + " is not " + expected.replaceFirst("a valid (.*)\\|", "$1 or ") + ".", e);
    }
  }
}
