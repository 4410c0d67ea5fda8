package io.sluice.bench;

import com.sun.management.OperatingSystemMXBean;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A run's results as a table or as JSON. */
record Report(Benchmark benchmark, Options options, List<Result> results) {
  private static final String SUBJECT = "sluice";

  String table() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s: %d-byte messages, median of %d"
            .formatted(benchmark.name(), options.valueBytes, options.rounds));
    lines.add(
        "%-14s %11s %11s %11s %15s %15s"
            .formatted("contender", "msg/s", "min", "max", "server CPU s/M", "client CPU s/M"));
    for (Result result : results) {
      lines.add(
          String.format(
              Locale.ROOT,
              "%-14s %,11.0f %,11.0f %,11.0f %15.2f %15.2f",
              result.name(),
              result.medianRate(),
              result.rates().getMin(),
              result.rates().getMax(),
              result.median(Sample::serverCpuSecondsPerMillion),
              result.median(Sample::clientCpuSecondsPerMillion)));
    }
    ratios()
        .forEach(
            (peer, ratio) ->
                lines.add(String.format(Locale.ROOT, "%s / %s: %.2fx", SUBJECT, peer, ratio)));
    return String.join("\n", lines);
  }

  JsonObject json() {
    JsonObject ratios = new JsonObject();
    ratios().forEach((peer, ratio) -> ratios.put(peer, toThousandths(ratio)));
    JsonObject byName = new JsonObject();
    results.forEach(result -> byName.put(result.name(), figures(result)));
    return new JsonObject()
        .put("ratios", ratios)
        .put("results", byName)
        .put("method", method())
        .put("machine", machine());
  }

  /** Sluice's median rate over each peer's; empty if Sluice did not run. */
  private Map<String, Double> ratios() {
    Map<String, Double> rates = new LinkedHashMap<>();
    results.forEach(result -> rates.put(result.name(), result.medianRate()));
    Double subjectRate = rates.remove(SUBJECT);
    if (subjectRate == null) {
      return Map.of();
    }
    rates.replaceAll((peer, peerRate) -> subjectRate / peerRate);
    return rates;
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
        .put("settings", result.settings());
  }

  private JsonObject method() {
    return new JsonObject()
        .put("benchmark", benchmark.name())
        .put("work", benchmark.work())
        .put("valueBytes", options.valueBytes)
        .put("rounds", options.rounds)
        .put("roundSeconds", options.roundSeconds)
        .put("warmupSeconds", options.warmupSeconds)
        .put("maxMessagesPerRound", Runner.MAX_ROUND_MESSAGES)
        .put("clientJvmFlags", new JsonArray(ClientProcess.jvmFlags(options)));
  }

  private static JsonObject machine() {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return new JsonObject()
        .put("cores", system.getAvailableProcessors())
        .put("memoryMiB", system.getTotalMemorySize() >> 20)
        .put("os", system.getName() + " " + system.getVersion())
        .put("arch", system.getArch())
        .put("java", System.getProperty("java.vm.name") + " " + Runtime.version());
  }

  private static double toThousandths(double value) {
    return Math.round(value * 1000) / 1000.0;
  }
}
