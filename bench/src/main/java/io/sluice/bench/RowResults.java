package io.sluice.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What each contender achieved in one row. */
record RowResults(Row row, List<Result> results) {
  /** Sluice's median rate over each peer's; empty if Sluice did not run. */
  Map<String, Double> ratios() {
    Map<String, Double> rates = new LinkedHashMap<>();
    results.forEach(result -> rates.put(result.name(), result.medianRate()));
    Double sluiceRate = rates.remove(SluiceServer.NAME);
    if (sluiceRate == null) {
      return Map.of();
    }
    rates.replaceAll((peer, peerRate) -> sluiceRate / peerRate);
    return rates;
  }
}
