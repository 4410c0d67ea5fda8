package io.sluice.broker.stream;

/**
 * What a group has done since the broker started. None of it is stored. Operations count, and the
 * methods that change state do not, so recovery leaves it at zero.
 */
public final class GroupCounters {
  private long delivered;
  private long redelivered;
  private long acked;
  private long deadLettered;
  private long discarded;

  GroupCounters() {}

  /** Returns the number of deliveries, repeated ones included. */
  public long delivered() {
    return delivered;
  }

  /** Returns the number of deliveries that were not a message's first attempt. */
  public long redelivered() {
    return redelivered;
  }

  /** Returns the number of messages acked, with those that were read as needing no ack. */
  public long acked() {
    return acked;
  }

  public long deadLettered() {
    return deadLettered;
  }

  /** Returns the number of messages that retention removed before the group had acked them. */
  public long discarded() {
    return discarded;
  }

  /** Counts messages that went out with the same attempt number. */
  public void countDelivered(long messages, long attempt) {
    delivered += messages;
    if (attempt > 1) {
      redelivered += messages;
    }
  }

  public void countDeadLettered(long messages) {
    deadLettered += messages;
  }

  void countAcked(long messages) {
    acked += messages;
  }

  void countDiscarded(long messages) {
    discarded += messages;
  }
}
