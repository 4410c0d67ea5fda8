package io.sluice.bench;

import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A trial's figures as a table or as JSON. */
record TrialReport(Options options, List<Figures> rows) {
  String table() {
    String title = "%s at size %s".formatted(options.benchmark, options.size());
    return Stream.concat(Stream.of(title), rows.stream().flatMap(row -> row.lines().stream()))
        .collect(Collectors.joining("\n"));
  }

  JsonObject json() {
    JsonObject byName = new JsonObject();
    rows.forEach(row -> byName.put(row.row(), row.json()));
    JsonObject method =
        new JsonObject()
            .put("benchmark", options.benchmark)
            .put("size", options.size())
            .put("valueBytes", options.valueBytes)
            .put("rounds", options.rounds());
    return new JsonObject()
        .put("rows", byName)
        .put("method", method)
        .put("machine", Report.machine());
  }
}
