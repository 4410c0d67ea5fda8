package io.sluice.broker.metrics;

import io.sluice.broker.bytes.Name;
import org.jspecify.annotations.Nullable;

/** Names a partition, or a group's part in one. The names are the engine's own, not copies. */
record Labels(int database, Name topic, int partition, @Nullable Name group) {
  Labels of(Name groupName) {
    return new Labels(database, topic, partition, groupName);
  }

  void writeTo(MetricText text, boolean withPartition) {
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
