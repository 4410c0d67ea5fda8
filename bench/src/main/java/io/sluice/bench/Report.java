package io.sluice.bench;

import com.sun.management.OperatingSystemMXBean;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A run's results as a table or as JSON. */
record Report(Options options, List<RowResults> rows) {
  String table() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s: %d-byte messages, median of %d"
            .formatted(options.benchmark, options.valueBytes, rounds()));
    lines.add(
        "%-10s %-12s %11s %11s %11s %15s %15s %7s %7s"
            .formatted(
                "row",
                "contender",
                "msg/s",
                "min",
                "max",
                "server CPU s/M",
                "client CPU s/M",
                "ratio",
                "target"));
    for (RowResults row : rows) {
      row.results()
          .forEach(result -> lines.add(line(row, result) + comparison(row, result.name())));
    }
    rows.stream()
        .flatMap(row -> row.results().stream())
        .filter(result -> !result.counted().isEmpty())
        .forEach(result -> lines.add(countedLine(result)));
    return String.join("\n", lines);
  }

  /** A benchmark that has only one row puts it at the top level. */
  JsonObject json() {
    JsonObject json = new JsonObject();
    if (options.benchmark().rows().size() == 1) {
      json.mergeIn(json(rows.get(0)));
    } else {
      JsonObject byName = new JsonObject();
      rows.forEach(row -> byName.put(row.row().name(), json(row)));
      json.put("rows", byName);
    }
    return json.put("method", method()).put("machine", machine());
  }

  private int rounds() {
    return rows.get(0).results().get(0).samples().size();
  }

  private static String countedLine(Result result) {
    String start =
        String.format(
            Locale.ROOT, "%s, in %.1f s measured: ", result.name(), result.measuredSeconds());
    return result.counted().entrySet().stream()
        .map(counter -> counter.getKey() + " " + Figures.text(counter.getValue()))
        .collect(Collectors.joining("; ", start, ""));
  }

  private static String line(RowResults row, Result result) {
    return String.format(
        Locale.ROOT,
        "%-10s %-12s %,11.0f %,11.0f %,11.0f %15.3f %15.3f",
        row.row().name(),
        result.name(),
        result.medianRate(),
        result.rates().getMin(),
        result.rates().getMax(),
        result.median(Sample::serverCpuSecondsPerMillion),
        result.median(Sample::clientCpuSecondsPerMillion));
  }

  /** Ends a peer's line with how Sluice did against it. */
  private String comparison(RowResults row, String peer) {
    Double ratio = row.ratios().get(peer);
    if (ratio == null) {
      return "";
    }
    String text = String.format(Locale.ROOT, " %6.2fx", ratio);
    Double target = targets(row).get(peer);
    return target == null
        ? text
        : String.format(
            Locale.ROOT, "%s %6.1fx %s", text, target, ratio >= target ? "met" : "missed");
  }

  private Map<String, Double> targets(RowResults row) {
    return options.valueBytes == Row.TARGET_VALUE_BYTES ? row.row().targets() : Map.of();
  }

  private JsonObject json(RowResults row) {
    JsonObject ratios = new JsonObject();
    row.ratios().forEach((peer, ratio) -> ratios.put(peer, toThousandths(ratio)));
    JsonObject byName = new JsonObject();
    row.results().forEach(result -> byName.put(result.name(), figures(result)));
    return new JsonObject()
        .put("ratios", ratios)
        .put("targets", new JsonObject(new TreeMap<String, Object>(targets(row))))
        .put("results", byName)
        .put("work", row.row().work());
  }

  private static JsonObject figures(Result result) {
    List<Long> rounds =
        result.samples().stream().map(sample -> Math.round(sample.messagesPerSecond())).toList();
    return new JsonObject()
        .put("medianMessagesPerSecond", Math.round(result.medianRate()))
        .put("minMessagesPerSecond", Math.round(result.rates().getMin()))
        .put("maxMessagesPerSecond", Math.round(result.rates().getMax()))
        .put(
            "serverCpuSecondsPerMillion",
            toThousandths(result.median(Sample::serverCpuSecondsPerMillion)))
        .put(
            "clientCpuSecondsPerMillion",
            toThousandths(result.median(Sample::clientCpuSecondsPerMillion)))
        .put("messagesPerRound", result.samples().get(0).messages())
        .put("messagesPerSecondByRound", new JsonArray(rounds))
        .put("measuredSeconds", toThousandths(result.measuredSeconds()))
        .mergeIn(Figures.json(result.counted()))
        .put("settings", result.settings());
  }

  private JsonObject method() {
    return new JsonObject()
        .put("benchmark", options.benchmark)
        .put("valueBytes", options.valueBytes)
        .put("rounds", rounds())
        .put("roundSeconds", options.roundSeconds())
        .put("warmupSeconds", options.warmupSeconds())
        .put("maxMessagesPerRound", options.benchmark().timing().maxRoundMessages())
        .put("clientJvmFlags", new JsonArray(ClientProcess.jvmFlags(options)));
  }

  static JsonObject machine() {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return new JsonObject()
        .put("cores", system.getAvailableProcessors())
        .put("memoryMiB", system.getTotalMemorySize() >> 20)
        .put("os", system.getName() + " " + system.getVersion())
        .put("arch", system.getArch())
        .put("java", System.getProperty("java.vm.name") + " " + Runtime.version());
  }

  static double toThousandths(double value) {
    return Math.round(value * 1000) / 1000.0;
  }
}
