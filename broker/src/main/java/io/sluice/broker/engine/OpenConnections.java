package io.sluice.broker.engine;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntSupplier;

/** Where the ports say how many connections they have. Confined to the loop. */
public final class OpenConnections {
  private final Map<String, IntSupplier> ports = new TreeMap<>();

  OpenConnections() {}

  public void report(String port, IntSupplier open) {
    ports.put(port, open);
  }

  public SortedMap<String, Integer> byPort() {
    SortedMap<String, Integer> counts = new TreeMap<>();
    ports.forEach((port, open) -> counts.put(port, open.getAsInt()));
    return counts;
  }
}
