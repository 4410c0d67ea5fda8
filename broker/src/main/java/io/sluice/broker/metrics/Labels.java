package io.sluice.broker.metrics;

import io.sluice.broker.bytes.Name;
import org.jspecify.annotations.Nullable;

/** Names a partition. Its groups share this, and the name is the engine's own, not a copy. */
record Labels(int database, Name topic, int partition) {
  void writeTo(MetricText text, @Nullable Name group, boolean withPartition) {
    if (database != 0) {
      text.label("db", Integer.toString(database));
    }
    if (group != null) {
      text.label("group", group.toString());
    }
    if (withPartition) {
      text.label("partition", Integer.toString(partition));
    }
    text.label("topic", topic.toString());
  }
}
