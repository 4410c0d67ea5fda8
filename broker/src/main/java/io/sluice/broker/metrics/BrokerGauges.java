package io.sluice.broker.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.StorageFigures;

/**
 * The figures of the whole broker at one moment. They are read on the loop, and rendered off it.
 */
record BrokerGauges(long usedBytes, long limitBytes, StorageFigures storage) {
  static BrokerGauges of(Engine engine) {
    return new BrokerGauges(
        engine.budget().usedBytes(), engine.budget().limitBytes(), engine.storageFigures());
  }

  void registerIn(MeterRegistry registry) {
    Meters meters = new Meters(registry);
    meters.gauge("data.memory.bytes", usedBytes, "The memory taken by what cannot move to disk.");
    meters.gauge(
        "data.memory.limit.bytes", limitBytes, "The size of that at which publishes are refused.");

    StorageFigures.Cache cache = storage.cache();
    meters.gauge("block.cache.bytes", cache.bytes(), "The memory that blocks of messages take.");
    meters.counter("block.reads", cache.reads(), "Blocks read from disk.");
    meters.counter(
        "block.reads.in.place", cache.readsInPlace(), "Blocks read while the broker stood still.");
    meters.counter("block.read.failures", cache.failedReads(), "Reads that found a block damaged.");

    StorageFigures.Files files = storage.files();
    meters.gauge("segment.bytes", files.segmentBytes(), "The size of all segment files.");
    meters.counter(
        "segment.written.bytes", files.segmentBytesWritten(), "Bytes written to segments.");
    meters.gauge("journal.bytes", files.journalBytes(), "What a restart would replay.");
    meters.gauge(
        "disk.free.bytes", files.freeBytes(), "The free space on the data directory's disk.");
    meters.gauge(
        "disk.full", files.full() ? 1 : 0, "1 while publishes are refused for lack of disk space.");

    StorageFigures.Checkpoints checkpoints = storage.checkpoints();
    meters.counter("checkpoints", checkpoints.count(), "Checkpoints taken.");
    meters.gauge("checkpoint.bytes", checkpoints.lastBytes(), "The size of the last checkpoint.");
    meters.gauge(
        "checkpoint.longest.pause.seconds",
        checkpoints.longestPauseNanos() / 1e9,
        "The most CPU time that checkpoint work has taken from the event loop at one go.");
  }

  private record Meters(MeterRegistry registry) {
    void gauge(String name, Number value, String description) {
      Gauge.builder("sluice." + name, () -> value).description(description).register(registry);
    }

    void counter(String name, long value, String description) {
      Counter.builder("sluice." + name)
          .description(description)
          .register(registry)
          .increment((double) value);
    }
  }
}
