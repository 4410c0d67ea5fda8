package io.sluice.bench;

import java.nio.file.Path;
import java.util.ArrayList;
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
      System.exit(run(options.selectedRows(), options));
    } catch (BenchFailure e) {
      System.err.println("bench: " + e.getMessage());
      System.exit(EXIT_BAD_USAGE);
    }
  }

  private static int run(List<Row> rows, Options options) {
    try {
      List<RowResults> results = new ArrayList<>();
      for (Row row : rows) {
        results.add(measure(row, options));
      }
      Report report = new Report(options, results);
      System.out.println(options.json ? report.json().encodePrettily() : report.table());
      return 0;
    } catch (Exception e) {
      System.err.println("bench: " + BenchFailure.describe(e));
      return EXIT_FAILED;
    }
  }

  /** Each row has new processes and files, so its result does not depend on the rows before it. */
  private static RowResults measure(Row row, Options options) throws Exception {
    try (Workspace workspace = Workspace.create(Path.of(System.getProperty("sluice.root", "")))) {
      return new RowResults(row, new Runner(row, options, workspace).run());
    }
  }
}
