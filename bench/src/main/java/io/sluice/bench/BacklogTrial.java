package io.sluice.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Protocol.Command;

/** A backlog many times the broker's memory, written, recovered after kill -9 and drained. */
final class BacklogTrial {
  private static final String NAME = SluiceServer.NAME;
  private static final long BACKLOG_BYTES = 10L << 30;
  private static final Map<String, String> SMALL_MEMORY = Map.of("SLUICE_MEMORY", "512m");

  /** Far more than the small broker caches, and less than a default one does on 16 GiB. */
  private static final long SAMPLE_BYTES = 384L << 20;

  private static final int WARM_UP_DRAINS = 5;
  private static final int TAIL_MESSAGES = 10 * TailLatency.MESSAGES_PER_SECOND;
  private static final double MIB = 1 << 20;

  private final Workspace workspace;
  private final Options options;
  private final Figures figures;
  private final PayloadPool payloads;
  private final Server small;

  /** The drains of one broker's sample, with the blocks that each read from disk. */
  private record Drains(
      Server server, NumberedTopic topic, List<Double> rates, List<Double> reads) {
    Drains(Server server, NumberedTopic topic) {
      this(server, topic, new ArrayList<>(), new ArrayList<>());
    }

    void add() throws IOException, InterruptedException {
      double before = server.metric(SluiceMetrics.BLOCK_READS);
      rates.add(topic.drain());
      reads.add(server.metric(SluiceMetrics.BLOCK_READS) - before);
    }
  }

  private BacklogTrial(Workspace workspace, Options options, Figures figures) throws IOException {
    this.workspace = workspace;
    this.options = options;
    this.figures = figures;
    payloads = new PayloadPool(options.valueBytes);
    small = Server.sluice(workspace, NAME, SMALL_MEMORY);
  }

  static Trial trial() {
    Trial.Work work =
        (workspace, options, figures) -> new BacklogTrial(workspace, options, figures).run();
    return new Trial("backlog", List.of(NAME), List.of(new Trial.Case("backlog", work)));
  }

  private void run() throws Exception {
    NumberedTopic sample = topic(small, "sample", SAMPLE_BYTES);
    NumberedTopic backlog = topic(small, "backlog", BACKLOG_BYTES);
    small.start();
    sample.write();
    put("messages", backlog.messages());
    putRate("write", backlog.write());
    put("peakResidentWritingMiB", small.process().peakResidentMiB());
    small.process().kill();
    put("dataDirectoryMiB", small.directoryBytes() / MIB);

    dropPageCache();
    put("restartSeconds", small.start(backlog.messages(), Command.XLEN, backlog.name()));
    putRate("drain", backlog.drain());
    put("drainBlockReads", small.metric(SluiceMetrics.BLOCK_READS));
    put("drainDeviceReadMiB", small.process().deviceReadMiB());
    put("segmentMiB", small.metric(SluiceMetrics.SEGMENT_BYTES) / MIB);
    put("blockCacheMiB", small.metric(SluiceMetrics.BLOCK_CACHE_BYTES) / MIB);

    Server roomy = Server.sluice(workspace, "sluice-roomy", Map.of());
    roomy.start();
    NumberedTopic inMemory = topic(roomy, "sample", SAMPLE_BYTES);
    inMemory.write();
    compare(new Drains(small, sample), new Drains(roomy, inMemory));
    measureTail(backlog, inMemory);
    roomy.process().kill();
    put("peakResidentReadingMiB", small.process().peakResidentMiB());
  }

  private void compare(Drains disk, Drains memory) throws Exception {
    for (int i = 0; i < WARM_UP_DRAINS; i++) {
      disk.topic().drain();
      memory.topic().drain();
    }
    for (int round = 0; round < options.rounds(); round++) {
      dropPageCache();
      for (Drains each : round % 2 == 0 ? List.of(disk, memory) : List.of(memory, disk)) {
        each.add();
      }
    }

    double fromDisk = Quantiles.of(disk.rates()).median();
    double fromMemory = Quantiles.of(memory.rates()).median();
    put("diskMessagesPerSecond", fromDisk);
    put("diskBlockReads", Quantiles.of(disk.reads()).median());
    put("memoryMessagesPerSecond", fromMemory);
    put("memoryBlockReads", Quantiles.of(memory.reads()).max());
    boolean asNamed =
        disk.reads().stream().allMatch(blocks -> blocks > 0)
            && memory.reads().stream().allMatch(blocks -> blocks == 0);
    if (!asNamed) {
      System.err.println("No ratio: the block reads do not show one from disk, one from memory.");
    }
    put("diskOverMemory", asNamed ? fromDisk / fromMemory : Double.NaN);
  }

  private void measureTail(NumberedTopic backlog, NumberedTopic onOtherBroker) throws Exception {
    tail("warm-up");
    putLatency("tailAlone", tail("alone"));

    dropPageCache();
    ChildProcess reader = CatchUpReader.start(workspace, backlog);
    double blocksBefore = small.metric(SluiceMetrics.BLOCK_READS);
    putLatency("tailBesideCatchUp", tail("beside"));
    put("catchUpBlockReads", small.metric(SluiceMetrics.BLOCK_READS) - blocksBefore);
    reader.kill();

    // This takes the cores alone, which tells their share of the delay from the broker's.
    ChildProcess elsewhere = CatchUpReader.start(workspace, onOtherBroker);
    putLatency("tailBesideOtherBroker", tail("beside-other"));
    elsewhere.kill();
  }

  private Quantiles tail(String topic) throws InterruptedException {
    return TailLatency.measure(small.url(), topic, options.scaled(TAIL_MESSAGES), payloads);
  }

  /** Otherwise the kernel's cache would serve what the broker takes for reads from disk. */
  private void dropPageCache() throws IOException, InterruptedException {
    Settling.writeDirtyPages();
    List<String> command = new ArrayList<>(List.of("find", small.directory.toString()));
    command.addAll(List.of("-ignore_readdir_race", "-type", "f", "-exec"));
    command.addAll(List.of("dd", "if={}", "iflag=nocache", "count=0", "status=none", ";"));
    workspace.start("drop-page-cache", command).awaitSuccess();
  }

  private NumberedTopic topic(Server server, String name, long fullBytes) {
    return new NumberedTopic(
        server.url(), name, options.scaled(fullBytes / options.valueBytes), payloads);
  }

  private void putRate(String work, double messagesPerSecond) {
    put(work + "MessagesPerSecond", messagesPerSecond);
    put(work + "MiBPerSecond", messagesPerSecond * options.valueBytes / MIB);
  }

  private void putLatency(String name, Quantiles latencyMs) {
    put(name + "P50Ms", latencyMs.median());
    put(name + "P99Ms", latencyMs.at(0.99));
  }

  private void put(String name, double value) {
    figures.put(NAME, name, value);
  }
}
