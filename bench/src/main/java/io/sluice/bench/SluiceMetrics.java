package io.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One reading of a broker's {@code /metrics}. */
record SluiceMetrics(Map<String, Double> unlabelled) {
  static final String CHECKPOINTS = "sluice_checkpoints_total";
  static final String LONGEST_PAUSE_SECONDS = "sluice_checkpoint_longest_pause_seconds";
  static final String DATA_MEMORY_BYTES = "sluice_data_memory_bytes";
  static final String BLOCK_READS = "sluice_block_reads_total";
  static final String BLOCK_CACHE_BYTES = "sluice_block_cache_bytes";
  static final String SEGMENT_BYTES = "sluice_segment_bytes";
  static final String SEGMENT_WRITTEN_BYTES = "sluice_segment_written_bytes_total";

  private static final Pattern HTTP_PORT = Pattern.compile("RESP \\d+, HTTP (\\d+)\\D");
  private static final int TIMEOUT_MS = 60_000;

  static SluiceMetrics read(ChildProcess broker) throws IOException, InterruptedException {
    String url = "http://%s:%s/metrics".formatted(Loopback.HOST, broker.awaitLogged(HTTP_PORT));
    URLConnection connection = URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
    connection.setReadTimeout(TIMEOUT_MS);
    try (InputStream body = connection.getInputStream()) {
      return parse(new String(body.readAllBytes(), UTF_8));
    }
  }

  static SluiceMetrics parse(String text) {
    return new SluiceMetrics(
        text.lines()
            .filter(line -> line.startsWith("sluice_") && !line.contains("{"))
            .map(line -> line.split(" ", -1))
            .collect(Collectors.toMap(words -> words[0], words -> Double.parseDouble(words[1]))));
  }

  /** Returns NaN if the broker has no such metric. */
  double get(String name) {
    return unlabelled.getOrDefault(name, Double.NaN);
  }
}
