package io.sluice.broker.parity;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts how often each command succeeded and failed in Redis. */
final class Tally {
  private static final class Counts {
    long successes;
    long errors;
  }

  private final Map<String, Counts> byName = new TreeMap<>();
  private long total;

  Tally() {
    Forms.names().forEach(name -> byName.put(name, new Counts()));
  }

  void add(Exchange exchange) {
    if (!exchange.command().drawn() || exchange.isQueued()) {
      return;
    }
    total++;
    Counts counts = byName.get(exchange.command().name());
    if (counts == null) {
      return;
    }
    if (exchange.reply().isError()) {
      counts.errors++;
    } else {
      counts.successes++;
    }
  }

  long total() {
    return total;
  }

  List<String> oneSidedCommands() {
    return byName.keySet().stream()
        .filter(name -> byName.get(name).successes == 0 || byName.get(name).errors == 0)
        .toList();
  }

  @Override
  public String toString() {
    StringBuilder table =
        new StringBuilder("%-22s %9s %9s\n".formatted(total + " commands", "succeeded", "failed"));
    byName.forEach(
        (name, counts) ->
            table.append("%-22s %9d %9d\n".formatted(name, counts.successes, counts.errors)));
    return table.toString();
  }
}
