package io.sluice.bench;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The command line. */
@Command(
    name = "bench",
    description = "Measures Sluice beside its peers in one interleaved run.",
    showDefaultValues = true,
    sortOptions = false)
final class Options {
  static final int MAX_ROUNDS = 1000;

  private static final int DEFAULT_ROUNDS = 5;

  @Parameters(
      arity = "0..1",
      paramLabel = "NAME",
      description =
          "The benchmark to run: cycle, keyed, secured, resp, memory, restart, backlog, scale or delay.")
  String benchmark = "cycle";

  @Option(names = "--json", description = "Print JSON instead of a table.")
  boolean json;

  @Option(
      names = "--size",
      paramLabel = "SHARE",
      showDefaultValue = Visibility.NEVER,
      description =
          "For memory, restart, backlog, scale and delay: the share of the full amount of data, such as 0.01 for a quick run. Default: 1.")
  private @Nullable Double size;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      showDefaultValue = Visibility.NEVER,
      description =
          "Measured rounds per contender. Default: 5, and for cycle as many more as make a minute of Sluice.")
  private @Nullable Integer rounds;

  @Option(
      names = "--warmup-seconds",
      paramLabel = "S",
      showDefaultValue = Visibility.NEVER,
      description =
          "Least unmeasured work per contender and row. Default: 30 for cycle, 20 for keyed and secured, 15 for resp.")
  private @Nullable Double warmupSeconds;

  @Option(
      names = "--round-seconds",
      paramLabel = "S",
      showDefaultValue = Visibility.NEVER,
      description =
          "Intended length of a round. Default: 12 for cycle, 8 for keyed and secured, 1.5 for resp.")
  private @Nullable Double roundSeconds;

  @Option(names = "--value-bytes", paramLabel = "N", description = "Size of each payload.")
  int valueBytes = Row.TARGET_VALUE_BYTES;

  @Option(
      names = "--rows",
      split = ",",
      paramLabel = "ROW",
      showDefaultValue = Visibility.NEVER,
      description =
          "Run only these rows. Those of keyed are keyed, failing and hanging; of delay, in-order and scattered; of resp, xadd-1, xadd-16, xadd-128, cycle, xrange, xreadgroup and xautoclaim; of memory, entry, entry-4-fields, pending, pending-alone and stream; of restart, killed and empty; of scale, streams, topics and pending.")
  List<String> rows = new ArrayList<>();

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "CONTENDER",
      showDefaultValue = Visibility.NEVER,
      description = "Run only these contenders.")
  List<String> only = new ArrayList<>();

  @Option(
      names = "--client-jvm-flag",
      paramLabel = "FLAG",
      showDefaultValue = Visibility.NEVER,
      description =
          "An extra flag for the client JVMs; repeatable. {name} becomes the contender's name, and {row} the row's.")
  List<String> clientJvmFlags = new ArrayList<>();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  static Options parse(String... arguments) {
    Options options = new Options();
    try {
      new CommandLine(options).parseArgs(arguments);
    } catch (ParameterException e) {
      throw new BenchFailure(e.getMessage() + ". See --help.", e);
    }
    Choices.find("benchmark", options.benchmark, Benchmarks.names(), name -> name);
    requireWithin("--rounds", options.rounds(), 1, MAX_ROUNDS);
    if (Benchmarks.trial(options.benchmark) != null) {
      options.refuse("--warmup-seconds", options.warmupSeconds != null);
      options.refuse("--round-seconds", options.roundSeconds != null);
      options.refuse("--client-jvm-flag", !options.clientJvmFlags.isEmpty());
      requireWithin("--size", options.size(), 0.001, 10);
      requireWithin(
          "--value-bytes",
          options.valueBytes,
          PayloadPool.SEQUENCE_BYTES,
          Benchmarks.MAX_RESP_VALUE_BYTES);
      return options;
    }
    options.refuse("--size", options.size != null);
    requireWithin("--warmup-seconds", options.warmupSeconds(), 0, 600);
    requireWithin("--round-seconds", options.roundSeconds(), 0.1, 60);
    requireWithin(
        "--value-bytes",
        options.valueBytes,
        PayloadPool.SEQUENCE_BYTES,
        options.benchmark().maxValueBytes());
    return options;
  }

  Benchmark benchmark() {
    return Benchmarks.named(benchmark);
  }

  List<Row> selectedRows() {
    return benchmark().select(rows, only);
  }

  boolean includes(String contender) {
    return only.isEmpty() || only.contains(contender);
  }

  double size() {
    return size != null ? size : 1;
  }

  /** Returns the share of a full-size count that {@code --size} asks for. */
  int scaled(long fullCount) {
    long count = Math.max(1, Math.round(fullCount * size()));
    if (count > Integer.MAX_VALUE) {
      throw new BenchFailure("%d messages are too many to number. Lower --size.".formatted(count));
    }
    return (int) count;
  }

  int rounds() {
    return rounds != null ? rounds : DEFAULT_ROUNDS;
  }

  /** How long Sluice must be measured in all. A user who sets the rounds gets just those. */
  double leastSeconds() {
    return rounds == null && roundSeconds == null ? benchmark().timing().leastSeconds() : 0;
  }

  double warmupSeconds() {
    return warmupSeconds != null ? warmupSeconds : benchmark().timing().warmupSeconds();
  }

  double roundSeconds() {
    return roundSeconds != null ? roundSeconds : benchmark().timing().roundSeconds();
  }

  private void refuse(String option, boolean given) {
    if (given) {
      throw new BenchFailure("%s does not apply to %s.".formatted(option, benchmark));
    }
  }

  private static void requireWithin(String option, Number value, Number min, Number max) {
    boolean within =
        value.doubleValue() >= min.doubleValue() && value.doubleValue() <= max.doubleValue();
    if (!within) {
      throw new BenchFailure(
          "%s must be from %s to %s, not %s.".formatted(option, min, max, value));
    }
  }
}
