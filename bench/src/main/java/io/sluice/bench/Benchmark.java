package io.sluice.bench;

import java.util.List;

/** Rows that run one after another. */
record Benchmark(String name, List<Row> rows, Timing timing, int maxValueBytes) {
  /**
   * What suits the rows. The user may set other lengths.
   *
   * @param setUpWarms whether a round's set-up keeps the processes busy, and so counts as warm-up
   * @param leastSeconds rounds are added until Sluice has been measured for this long
   */
  record Timing(
      double warmupSeconds,
      double roundSeconds,
      boolean setUpWarms,
      double leastSeconds,
      int maxRoundMessages) {}

  Row row(String rowName) {
    return Choices.find("row", rowName, rows, Row::name);
  }

  /** Returns the named rows with the named contenders. An empty list of names stands for all. */
  List<Row> select(List<String> rowNames, List<String> contenderNames) {
    List<Row> named = Choices.select("row", rowNames, rows, Row::name);
    if (contenderNames.isEmpty()) {
      return named;
    }
    List<Contender> present = named.stream().flatMap(row -> row.contenders().stream()).toList();
    contenderNames.forEach(each -> Choices.find("contender", each, present, Contender::name));
    return named.stream()
        .map(row -> row.only(contenderNames))
        .filter(row -> !row.contenders().isEmpty())
        .toList();
  }
}
