package io.sluice.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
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
      System.exit(print(plan(options)));
    } catch (BenchFailure e) {
      System.err.println("bench: " + e.getMessage());
      System.exit(EXIT_BAD_USAGE);
    }
  }

  /** Checks the names that the user gave, and returns the work that makes the report. */
  private static Callable<String> plan(Options options) {
    Trial trial = Benchmarks.trial(options.benchmark);
    if (trial != null) {
      List<Trial.Case> cases = trial.select(options.rows, options.only);
      return () -> runTrial(cases, options);
    }
    List<Row> rows = options.selectedRows();
    return () -> runRows(rows, options);
  }

  private static int print(Callable<String> report) {
    try {
      System.out.println(report.call());
      return 0;
    } catch (Exception e) {
      System.err.println("bench: " + BenchFailure.describe(e));
      return EXIT_FAILED;
    }
  }

  private static String runRows(List<Row> rows, Options options) throws Exception {
    List<RowResults> results = new ArrayList<>();
    for (Row row : rows) {
      try (Workspace workspace = newWorkspace()) {
        results.add(new RowResults(row, new Runner(row, options, workspace).run()));
      }
    }
    Report report = new Report(options, results);
    return options.json ? report.json().encodePrettily() : report.table();
  }

  private static String runTrial(List<Trial.Case> rows, Options options) throws Exception {
    List<Figures> results = new ArrayList<>();
    for (Trial.Case row : rows) {
      Figures figures = new Figures(row.name());
      try (Workspace workspace = newWorkspace()) {
        row.work().measure(workspace, options, figures);
      }
      results.add(figures);
    }
    TrialReport report = new TrialReport(options, results);
    return options.json ? report.json().encodePrettily() : report.table();
  }

  /** Each row has new processes and files, so its result does not depend on the rows before it. */
  private static Workspace newWorkspace() throws IOException {
    return Workspace.create(Path.of(System.getProperty("sluice.root", "")));
  }
}
