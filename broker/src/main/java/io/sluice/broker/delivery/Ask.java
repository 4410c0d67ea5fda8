package io.sluice.broker.delivery;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Group;

/**
 * A consumer's request for messages.
 *
 * @param ackDeadlineMs 0 for the group's
 * @param maxPerKey how many messages of one key it may hold
 * @param pipelined whether it may get more of a key while it holds some from an earlier request
 */
public record Ask(Name consumer, int ackDeadlineMs, int maxPerKey, boolean pipelined) {
  /** A reply may hold a key's messages in order, and the next ones come once those are settled. */
  public static Ask ofFetch(Name consumer, int ackDeadlineMs) {
    return new Ask(consumer, ackDeadlineMs, Integer.MAX_VALUE, false);
  }

  /** A Redis worker knows nothing of keys, and would go on with one whose message had failed. */
  public static Ask ofRedisWorker(Name consumer) {
    return new Ask(consumer, 0, 1, false);
  }

  /** Returns the deadline of a delivery that begins now. */
  static long dueAtMs(Group group, int ackDeadlineMs, long nowMs) {
    return nowMs + (ackDeadlineMs == 0 ? group.policy().ackDeadlineMs() : ackDeadlineMs);
  }
}
