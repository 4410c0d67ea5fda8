package io.sluice.bench;

import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine;

/** What {@code bin/bench} starts. Only the report goes to standard output. */
final class Main {
  private static final int EXIT_FAILED = 1;
  private static final int EXIT_BAD_USAGE = 2;

  private Main() {}

  public static void main(String[] arguments) {
    try {
      Options options = Options.parse(arguments);
      if (options.help) {
        CommandLine.usage(new Options(), System.out);
        return;
      }
      System.exit(run(Benchmark.named(options.benchmark).only(options.only), options));
    } catch (BenchFailure e) {
      System.err.println("bench: " + e.getMessage());
      System.exit(EXIT_BAD_USAGE);
    }
  }

  private static int run(Benchmark benchmark, Options options) {
    try (Workspace workspace = Workspace.create(Path.of(System.getProperty("sluice.root", "")))) {
      List<Result> results = new Runner(benchmark, options, workspace).run();
      Report report = new Report(benchmark, options, results);
      System.out.println(options.json ? report.json().encodePrettily() : report.table());
      return 0;
    } catch (Exception e) {
      System.err.println("bench: " + BenchFailure.describe(e));
      return EXIT_FAILED;
    }
  }
}
