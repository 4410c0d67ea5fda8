package io.sluice.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Checkpoints and restarts with very many streams, groups or pending entries. */
final class ScaleTrial {
  private static final String NAME = SluiceServer.NAME;
  private static final int CHECKPOINTS = 2;
  private static final Duration WRITE_LIMIT = Duration.ofMinutes(3);

  /** With many groups a reading of the metrics is itself heavy work, so they are seldom read. */
  private static final Duration METRICS_INTERVAL = Duration.ofSeconds(1);

  private static final int FILLER_ENTRIES = 50_000;

  private interface WriteLoad {
    void lap(Server server) throws IOException;
  }

  private ScaleTrial() {}

  static Trial trial() {
    return new Trial(
        "scale",
        List.of(NAME),
        List.of(
            new Trial.Case("streams", ScaleTrial::streams),
            new Trial.Case("topics", ScaleTrial::topics),
            new Trial.Case("pending", ScaleTrial::pending)));
  }

  private static void streams(Workspace workspace, Options options, Figures figures)
      throws Exception {
    PayloadPool payloads = new PayloadPool(options.valueBytes);
    Dataset data = new OneEntryStreams("s", options.scaled(1_000_000), payloads);
    measure(workspace, data, filler(payloads), figures);
  }

  private static void topics(Workspace workspace, Options options, Figures figures)
      throws Exception {
    Dataset data = new ActiveTopics(options.scaled(10_000), new PayloadPool(options.valueBytes));
    measure(workspace, data, data::load, figures);
  }

  private static void pending(Workspace workspace, Options options, Figures figures)
      throws Exception {
    PayloadPool payloads = new PayloadPool(options.valueBytes);
    Dataset data =
        new PendingEntries(
            "s", options.scaled(10_000_000), PendingEntries.Delivery.EVERY_OTHER_ACKED, payloads);
    measure(workspace, data, filler(payloads), figures);
  }

  private static WriteLoad filler(PayloadPool payloads) {
    return server -> server.fill("filler", FILLER_ENTRIES, payloads, 1);
  }

  private static void measure(Workspace workspace, Dataset data, WriteLoad load, Figures figures)
      throws Exception {
    Server server = Server.sluice(workspace, NAME, Map.of());
    server.start();
    long startNanos = System.nanoTime();
    data.prepare(server);
    data.load(server);
    figures.put(NAME, "count", data.count());
    figures.put(NAME, "loadSeconds", (System.nanoTime() - startNanos) / 1e9);
    data.check(server);

    writeThroughCheckpoints(server, load, figures);
    figures.put(NAME, "residentMiB", server.process().residentMiB());
    server.process().kill();

    figures.put(NAME, "restartSeconds", server.start());
    figures.put(NAME, "residentAfterRestartMiB", server.process().residentMiB());
    data.check(server);
  }

  /** Stops after one interval if the broker does not count checkpoints. */
  private static void writeThroughCheckpoints(Server server, WriteLoad load, Figures figures)
      throws Exception {
    double before = server.metric(SluiceMetrics.CHECKPOINTS);
    Deadline deadline = new Deadline(WRITE_LIMIT);
    PingProbe probe = new PingProbe(server);
    double taken;
    do {
      if (deadline.hasPassed()) {
        throw new BenchFailure(
            "%d checkpoints did not finish in %d s of writing."
                .formatted(CHECKPOINTS, WRITE_LIMIT.toSeconds()));
      }
      for (Deadline interval = new Deadline(METRICS_INTERVAL); !interval.hasPassed(); ) {
        load.lap(server);
      }
      taken = probe.unobserved(() -> server.metric(SluiceMetrics.CHECKPOINTS)) - before;
    } while (taken < CHECKPOINTS);
    Quantiles pingMs = probe.stop();
    figures.put(NAME, "checkpoints", taken);
    figures.put(
        NAME,
        "longestCheckpointPauseMs",
        1000 * server.metric(SluiceMetrics.LONGEST_PAUSE_SECONDS));
    figures.put(NAME, "pingP999Ms", pingMs.at(0.999));
    figures.put(NAME, "worstPingMs", pingMs.max());
  }
}
