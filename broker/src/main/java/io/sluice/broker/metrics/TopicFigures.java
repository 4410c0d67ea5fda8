package io.sluice.broker.metrics;

import io.sluice.broker.stream.Stream;
import java.util.List;

/** What is reported of each partition. */
final class TopicFigures {
  static final List<Column<Stream>> COLUMNS =
      List.of(
          Column.of("sluice_topic_messages", Stream::length, "Messages that the partition holds."),
          Column.of(
              "sluice_topic_bytes",
              Stream::entryBytes,
              "The size of the partition's messages, in memory and on disk."),
          Column.of(
              "sluice_topic_published_messages_total",
              Stream::published,
              "Messages that have entered the partition."));

  private TopicFigures() {}
}
