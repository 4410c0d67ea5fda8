package io.sluice.broker.metrics;

import io.sluice.broker.access.Logins;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.StorageFigures;

/** What is reported of the whole broker. It is read on the loop. */
final class BrokerFigures {
  private BrokerFigures() {}

  static void read(Engine engine, Logins logins, MetricText text) {
    text.counter(
        "sluice_login_failures_total",
        logins.failures(),
        "Passwords that were wrong, or were refused unchecked.");
    text.gauges(
        "sluice_connections", "port", engine.openConnections().byPort(), "Open connections.");
    text.histogram(
        "sluice_commit_latency_seconds",
        engine.commitLatency(),
        "The time from the first change of a commit until its replies may leave.");
    text.gauge(
        "sluice_data_memory_bytes",
        engine.budget().usedBytes(),
        "The memory taken by what cannot move to disk.");
    text.gauge(
        "sluice_data_memory_limit_bytes",
        engine.budget().limitBytes(),
        "The size of data in memory at which publishes are refused.");
    StorageFigures storage = engine.storageFigures();
    write(storage.cache(), text);
    write(storage.files(), text);
    write(storage.checkpoints(), text);
    text.histogram(
        "sluice_journal_sync_seconds",
        storage.syncs(),
        "The time that the disk takes to make the journal durable.");
  }

  private static void write(StorageFigures.Cache cache, MetricText text) {
    text.gauge(
        "sluice_block_cache_bytes", cache.bytes(), "The memory that blocks of messages take.");
    text.counter("sluice_block_reads_total", cache.reads(), "Blocks read from disk.");
    text.counter(
        "sluice_block_reads_in_place_total",
        cache.readsInPlace(),
        "Blocks read while the broker stood still.");
    text.counter(
        "sluice_block_read_failures_total",
        cache.failedReads(),
        "Reads that found a block damaged.");
  }

  private static void write(StorageFigures.Files files, MetricText text) {
    text.gauge("sluice_segment_bytes", files.segmentBytes(), "The size of all segment files.");
    text.counter(
        "sluice_segment_written_bytes_total",
        files.segmentBytesWritten(),
        "Bytes written to segments.");
    text.gauge("sluice_journal_bytes", files.journalBytes(), "What a restart would replay.");
    text.gauge(
        "sluice_disk_size_bytes", files.diskBytes(), "The size of the data directory's disk.");
    text.gauge(
        "sluice_disk_free_bytes",
        files.freeBytes(),
        "The free space on the data directory's disk.");
    text.gauge(
        "sluice_disk_full",
        files.full() ? 1 : 0,
        "1 while publishes are refused for lack of disk space.");
  }

  private static void write(StorageFigures.Checkpoints checkpoints, MetricText text) {
    text.counter("sluice_checkpoints_total", checkpoints.count(), "Checkpoints taken.");
    text.gauge(
        "sluice_checkpoint_bytes", checkpoints.lastBytes(), "The size of the last checkpoint.");
    text.gauge(
        "sluice_checkpoint_longest_pause_seconds",
        checkpoints.longestPauseNanos() / 1e9,
        "The most CPU time that checkpoint work has taken from the event loop at one go.");
  }
}
