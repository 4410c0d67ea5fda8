package io.sluice.broker.cli;

import io.sluice.client.MessageId;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;

/** The deliveries and acks that replies have confirmed to one group. Safe for any thread. */
final class GroupLedger {
  private static final class Open {
    final int serial;
    long attempt;

    /** Then it may be gone without a confirmation. */
    boolean ackSent;

    Open(int serial) {
      this.serial = serial;
    }
  }

  final TopicLedger topic;
  final String name;
  private final NavigableMap<MessageId, Open> open = new TreeMap<>();
  private final BitSet ackedSerials = new BitSet();
  private MessageId highest = MessageId.START;
  private MessageId checkedUpTo = MessageId.START;

  GroupLedger(TopicLedger topic, String name) {
    this.topic = topic;
    this.name = name;
  }

  /** A reply that does not give the attempt counts as the next one. */
  synchronized void delivered(MessageId id, byte[] value, OptionalLong attempt) {
    int serial = topic.saw(id, value);
    require(!ackedSerials.get(serial), id, "came again after its ack was confirmed");
    Open entry = open.computeIfAbsent(id, key -> new Open(serial));
    long count = attempt.orElse(entry.attempt + 1);
    require(count > entry.attempt, id, "came again with no higher delivery count");
    entry.attempt = count;
    highest = id.compareTo(highest) > 0 ? id : highest;
  }

  synchronized void acking(List<MessageId> ids) {
    ids.forEach(id -> open.get(id).ackSent = true);
  }

  synchronized void acked(List<MessageId> ids) {
    ids.forEach(id -> ackedSerials.set(open.remove(id).serial));
  }

  synchronized int ackCount() {
    return ackedSerials.cardinality();
  }

  /** Everything below this ID has been acked. */
  synchronized MessageId ackedBelow() {
    return open.isEmpty() ? highest : open.firstKey();
  }

  /**
   * Compares the broker's view with this one, and takes in the calls whose replies were lost. The
   * topic must have been checked, and nothing may be consuming.
   *
   * @param pending the broker's delivery count for each pending message
   */
  synchronized void check(MessageId lastDelivered, Map<MessageId, Long> pending) {
    require(lastDelivered.compareTo(highest) >= 0, highest, "was delivered, and counts as new");
    topic
        .between(checkedUpTo, lastDelivered)
        .forEach(
            (id, serial) -> {
              if (!ackedSerials.get(serial)) {
                open.computeIfAbsent(id, key -> new Open(serial));
              }
            });
    pending
        .keySet()
        .forEach(id -> require(open.containsKey(id), id, "is pending after its ack was confirmed"));
    for (MessageId id : List.copyOf(open.keySet())) {
      Open entry = open.get(id);
      Long attempt = pending.get(id);
      if (attempt == null) {
        require(entry.ackSent, id, "was never acked, and is not pending");
        acked(List.of(id));
      } else {
        require(attempt >= entry.attempt, id, "has a lower delivery count than was seen");
        entry.attempt = attempt;
        entry.ackSent = false;
      }
    }
    highest = lastDelivered;
    checkedUpTo = lastDelivered;
  }

  private void require(boolean condition, MessageId id, String fault) {
    if (!condition) {
      throw new AssertionError(
          "Message %s of %s, in group %s, %s.".formatted(id, topic.name, name, fault));
    }
  }
}
