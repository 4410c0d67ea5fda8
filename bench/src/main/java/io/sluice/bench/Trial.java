package io.sluice.bench;

import java.util.List;

/**
 * A benchmark that yields assorted figures, where a {@link Benchmark} yields one rate. Its clients
 * run in the runner's JVM.
 */
record Trial(String name, List<String> contenders, List<Case> rows) {
  /** A row. Each has new processes and files. */
  record Case(String name, Work work) {}

  interface Work {
    void measure(Workspace workspace, Options options, Figures figures) throws Exception;
  }

  /** Returns the named rows. An empty list of names stands for all. */
  List<Case> select(List<String> rowNames, List<String> contenderNames) {
    contenderNames.forEach(each -> Choices.find("contender", each, contenders, name -> name));
    return Choices.select("row", rowNames, rows, Case::name);
  }
}
