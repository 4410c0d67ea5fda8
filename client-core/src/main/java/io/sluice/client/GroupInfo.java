package io.sluice.client;

import io.sluice.client.internal.Ids;
import io.sluice.v1.Group;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A group at one moment.
 *
 * @param lag the exact number of messages that it has never delivered
 * @param pending how many it has delivered that are not yet acked
 * @param oldestUnacked the age of the oldest message not yet acked, delivered or not
 * @param consumers the first 500 by name; empty in a listing
 * @param positions for each partition, the highest ID delivered
 * @param policy empty if a Redis client made the group, and it has been given none
 * @param inFlight how many messages its consumers have now
 * @param held how many wait for a retry or behind their key, or with no policy for a claim or a
 *     fetch. Each is also in lag or pending
 * @param deadLetters how many messages its dead-letter topic holds
 * @param delivered its deliveries since the broker started, repeated ones included
 * @param redelivered how many of those were not a message's first
 * @param acked how many messages have been acked since the broker started
 * @param atLimit whether a limit keeps a partition's new messages from every consumer
 */
public record GroupInfo(
    String topic,
    String name,
    long lag,
    long pending,
    Duration oldestUnacked,
    int consumerCount,
    List<Member> consumers,
    List<MessageId> positions,
    Optional<Policy> policy,
    boolean paused,
    long inFlight,
    long held,
    String deadLetterTopic,
    long deadLetters,
    long delivered,
    long redelivered,
    long acked,
    boolean atLimit) {

  /**
   * One consumer of the group.
   *
   * @param pending how many messages it holds
   * @param idle the time since it last asked for messages
   */
  public record Member(String name, long pending, Duration idle) {}

  static GroupInfo fromWire(Group group) {
    return new GroupInfo(
        group.getTopic(),
        group.getName(),
        group.getLag(),
        group.getPending(),
        Duration.ofMillis(group.getLagMs()),
        group.getConsumerCount(),
        group.getConsumersList().stream()
            .map(
                each ->
                    new Member(
                        each.getName(), each.getPending(), Duration.ofMillis(each.getIdleMs())))
            .toList(),
        group.getPositionsList().stream().map(Ids::fromWire).toList(),
        group.hasPolicy() ? Optional.of(new Policy(group.getPolicy())) : Optional.empty(),
        group.getPaused(),
        group.getInFlight(),
        group.getHeld(),
        group.getDeadLetterTopic(),
        group.getDeadLetters(),
        group.getDelivered(),
        group.getRedelivered(),
        group.getAcked(),
        group.getAtLimit());
  }
}
