package io.sluice.bench;

import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one row of a {@link Trial} found. A figure that could not be had is NaN. */
final class Figures {
  private final String row;
  private final Map<String, Map<String, Double>> byContender = new LinkedHashMap<>();

  Figures(String row) {
    this.row = row;
  }

  String row() {
    return row;
  }

  /** The name ends in the unit. Also shows the figure at once, in case a later step fails. */
  void put(String contender, String name, double value) {
    byContender.computeIfAbsent(contender, key -> new LinkedHashMap<>()).put(name, value);
    System.err.println(line(contender, name, value));
  }

  /** Adds Sluice's figure over each peer's, for the peers that have it. */
  void compare(String name) {
    Double ours = byContender.getOrDefault(SluiceServer.NAME, Map.of()).get(name);
    byContender.forEach(
        (contender, figures) -> {
          Double theirs = figures.get(name);
          if (ours != null && theirs != null && !contender.equals(SluiceServer.NAME)) {
            figures.put(name + "SluiceOverThis", ours / theirs);
          }
        });
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    byContender.forEach(
        (contender, figures) ->
            figures.forEach((name, value) -> lines.add(line(contender, name, value))));
    return lines;
  }

  JsonObject json() {
    JsonObject json = new JsonObject();
    byContender.forEach((contender, figures) -> json.put(contender, json(figures)));
    return json;
  }

  static JsonObject json(Map<String, Double> figures) {
    JsonObject json = new JsonObject();
    figures.forEach((name, value) -> json.put(name, number(value)));
    return json;
  }

  static String text(double value) {
    Number number = number(value);
    if (number == null) {
      return "n/a";
    }
    return number instanceof Long whole
        ? String.format(Locale.ROOT, "%,d", whole)
        : String.format(Locale.ROOT, "%.3f", number.doubleValue());
  }

  private static @Nullable Number number(double value) {
    if (!Double.isFinite(value)) {
      return null;
    }
    if (value >= 1000 || value == Math.rint(value)) {
      return Math.round(value);
    }
    return Report.toThousandths(value);
  }

  private String line(String contender, String name, double value) {
    return "%-16s %-10s %-34s %15s".formatted(row, contender, name, text(value));
  }
}
