package io.sluice.client;

import java.time.Duration;
import java.util.List;

/**
 * A group at one moment.
 *
 * @param lag the exact number of messages that it has never delivered
 * @param pending how many it has delivered that are not yet acked
 * @param oldestUnacked the age of the oldest message not yet acked, delivered or not
 * @param consumers the first 500 by name; empty in a listing
 */
public record GroupInfo(
    String topic,
    String name,
    long lag,
    long pending,
    Duration oldestUnacked,
    int consumerCount,
    List<Member> consumers) {

  /**
   * One consumer of the group.
   *
   * @param pending how many messages it holds
   * @param idle the time since it last asked for messages
   */
  public record Member(String name, long pending, Duration idle) {}
}
