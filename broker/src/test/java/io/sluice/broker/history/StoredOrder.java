package io.sluice.broker.history;

import io.sluice.client.MessageId;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finds each key's order in a topic that may have gained partitions. */
final class StoredOrder {
  private StoredOrder() {}

  /** Leaves out the messages that have no key. */
  static Map<String, List<History.Stored>> byKey(List<History.Stored> topic) {
    Map<String, List<History.Stored>> keys = new TreeMap<>();
    topic.stream()
        .filter(message -> message.key() != null)
        .collect(Collectors.groupingBy(History.Stored::key))
        .forEach((key, messages) -> keys.put(key, sorted(messages)));
    return keys;
  }

  /**
   * A key can move within a millisecond. The partition that it was in for longer before is first.
   */
  private static List<History.Stored> sorted(List<History.Stored> key) {
    Map<Integer, Double> meanMs =
        key.stream()
            .map(History.Stored::id)
            .collect(
                Collectors.groupingBy(
                    MessageId::partition, Collectors.averagingLong(MessageId::ms)));
    Comparator<MessageId> order =
        Comparator.comparingLong(MessageId::ms)
            .thenComparing(id -> meanMs.get(id.partition()))
            .thenComparingLong(MessageId::seq);
    return key.stream().sorted(Comparator.comparing(History.Stored::id, order)).toList();
  }
}
