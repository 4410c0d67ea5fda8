package io.sluice.bench;

import java.util.List;

/** Rows that run one after another, with the timing that suits them unless the user sets one. */
record Benchmark(
    String name, List<Row> rows, double warmupSeconds, double roundSeconds, int maxValueBytes) {
  Row row(String rowName) {
    return Choices.find("row", rowName, rows, Row::name);
  }

  /** Returns the named rows with the named contenders. An empty list of names stands for all. */
  List<Row> select(List<String> rowNames, List<String> contenderNames) {
    List<Row> named =
        rowNames.isEmpty() ? rows : rowNames.stream().distinct().map(this::row).toList();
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
