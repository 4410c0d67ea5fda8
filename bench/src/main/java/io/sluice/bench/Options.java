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
  @Parameters(
      arity = "0..1",
      paramLabel = "NAME",
      description = "The benchmark to run: cycle or resp.")
  String benchmark = "cycle";

  @Option(names = "--json", description = "Print JSON instead of a table.")
  boolean json;

  @Option(names = "--rounds", paramLabel = "N", description = "Measured rounds per contender.")
  int rounds = 5;

  @Option(
      names = "--warmup-seconds",
      paramLabel = "S",
      showDefaultValue = Visibility.NEVER,
      description =
          "Least unmeasured work per contender and row. Default: 30 for cycle, 15 for resp.")
  private @Nullable Double warmupSeconds;

  @Option(
      names = "--round-seconds",
      paramLabel = "S",
      showDefaultValue = Visibility.NEVER,
      description = "Intended length of a round. Default: 3 for cycle, 1.5 for resp.")
  private @Nullable Double roundSeconds;

  @Option(names = "--value-bytes", paramLabel = "N", description = "Size of each payload.")
  int valueBytes = Row.TARGET_VALUE_BYTES;

  @Option(
      names = "--rows",
      split = ",",
      paramLabel = "ROW",
      showDefaultValue = Visibility.NEVER,
      description =
          "Run only these rows. Those of resp are xadd-1, xadd-16, xadd-128, cycle, xrange, xreadgroup and xautoclaim.")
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
    requireWithin("--rounds", options.rounds, 1, 1000);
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

  double warmupSeconds() {
    return warmupSeconds != null ? warmupSeconds : benchmark().timing().warmupSeconds();
  }

  double roundSeconds() {
    return roundSeconds != null ? roundSeconds : benchmark().timing().roundSeconds();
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
