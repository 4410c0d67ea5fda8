package io.sluice.bench;

import io.sluice.bench.RedisServer.Persistence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import redis.clients.jedis.Protocol.Command;

/** What one more entry, pending entry or stream costs in memory. */
final class MemoryTrial {
  private static final String REDIS = "redis";
  private static final int ENTRIES = 2_000_000;
  private static final int STREAMS = 1_000_000;

  /** A smaller load goes first, so that the buffers that any load needs are not counted. */
  private static final int WARM_UP_SHARE = 10;

  private static final int MAX_HEAP_READINGS = 20;
  private static final int STEADY_HEAP_BYTES = 64 * 1024;
  private static final Pattern HISTOGRAM_TOTAL = Pattern.compile("Total +\\d+ +(\\d+)\\s");
  private static final Pattern USED_MEMORY = Pattern.compile("used_memory:(\\d+)");

  private interface Shape {
    Dataset of(String key, int count, PayloadPool payloads);
  }

  private MemoryTrial() {}

  static Trial trial() {
    return new Trial(
        "memory",
        List.of(SluiceServer.NAME, REDIS),
        List.of(
            row("entry", ENTRIES, PayloadEntries::new),
            row("entry-4-fields", ENTRIES, (key, count, pool) -> new FourFieldEntries(key, count)),
            row("pending", ENTRIES, pending(PendingEntries.Delivery.IN_HUNDREDS)),
            row("pending-alone", ENTRIES, pending(PendingEntries.Delivery.ALONE)),
            row("stream", STREAMS, OneEntryStreams::new)));
  }

  private static Shape pending(PendingEntries.Delivery delivery) {
    return (key, count, payloads) -> new PendingEntries(key, count, delivery, payloads);
  }

  private static Trial.Case row(String name, int fullCount, Shape shape) {
    return new Trial.Case(
        name,
        (workspace, options, figures) -> {
          int count = options.scaled(fullCount);
          PayloadPool payloads = new PayloadPool(options.valueBytes);
          for (Server server : servers(workspace, options)) {
            server.start();
            Dataset warmUp = shape.of("warm-up", count / WARM_UP_SHARE + 1, payloads);
            warmUp.prepare(server);
            warmUp.load(server);
            figures.put(server.name, "count", count);
            figures.put(
                server.name,
                "bytesEach",
                bytesEach(workspace, server, shape.of("s", count, payloads)));
            server.process().kill();
          }
          figures.compare("bytesEach");
        });
  }

  private static List<Server> servers(Workspace workspace, Options options) throws IOException {
    List<Server> servers = new ArrayList<>();
    if (options.includes(SluiceServer.NAME)) {
      // Or the collector leaves some garbage in place, disguised as live arrays.
      String flags =
          System.getenv().getOrDefault("SLUICE_JAVA_OPTS", "") + " -XX:MarkSweepDeadRatio=0";
      servers.add(Server.sluice(workspace, SluiceServer.NAME, Map.of("SLUICE_JAVA_OPTS", flags)));
    }
    if (options.includes(REDIS)) {
      servers.add(Server.redis(workspace, REDIS, Persistence.NONE));
    }
    return servers;
  }

  private static double bytesEach(Workspace workspace, Server server, Dataset data)
      throws IOException, InterruptedException {
    data.prepare(server);
    long before = usedBytes(workspace, server);
    data.load(server);
    long after = usedBytes(workspace, server);
    data.check(server);
    if (!server.name.equals(REDIS) && server.metric(SluiceMetrics.BLOCK_READS) > 0) {
      throw new BenchFailure(
          "Sluice read entries from disk, so they were not all in memory."
              + " Raise SLUICE_MEMORY or lower --size.");
    }
    return (double) (after - before) / data.count();
  }

  private static long usedBytes(Workspace workspace, Server server)
      throws IOException, InterruptedException {
    if (!server.name.equals(REDIS)) {
      return steadyHeapBytes(workspace, server.process());
    }
    try (Commands commands = server.connect()) {
      Matcher used = USED_MEMORY.matcher(Commands.text(commands.call(Command.INFO, "memory")));
      if (!used.find()) {
        throw new BenchFailure("Redis reports no used_memory.");
      }
      return Long.parseLong(used.group(1));
    }
  }

  /** Waits for two readings that agree, since a checkpoint under way holds memory of its own. */
  private static long steadyHeapBytes(Workspace workspace, ChildProcess broker)
      throws IOException, InterruptedException {
    long previous = liveHeapBytes(workspace, broker);
    for (int i = 0; i < MAX_HEAP_READINGS; i++) {
      Thread.sleep(300);
      long bytes = liveHeapBytes(workspace, broker);
      if (Math.abs(bytes - previous) <= STEADY_HEAP_BYTES) {
        return bytes;
      }
      previous = bytes;
    }
    throw new BenchFailure("The heap of an idle Sluice kept changing.");
  }

  /** The histogram is taken after a full collection. */
  private static long liveHeapBytes(Workspace workspace, ChildProcess broker)
      throws IOException, InterruptedException {
    ChildProcess jcmd =
        workspace.start(
            "jcmd", List.of(Jvm.tool("jcmd"), Long.toString(broker.pid()), "GC.class_histogram"));
    jcmd.awaitSuccess();
    return Long.parseLong(jcmd.awaitLogged(HISTOGRAM_TOTAL));
  }
}
