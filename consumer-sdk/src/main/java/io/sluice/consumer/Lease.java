package io.sluice.consumer;

import java.util.concurrent.TimeUnit;

/**
 * The time until which no message of a subscription can have passed its ack deadline. It rests on
 * round trips that extend everything held, and not on when a message came: after a pause, what is
 * read from the socket may be long over. Confined to the channel's thread, but for {@link #covers}.
 */
final class Lease {
  private static final int RENEWALS_PER_DEADLINE = 4;

  private volatile long endNanos = System.nanoTime();
  private long deadlineNanos;

  /** Everything held was delivered or extended after this. */
  private long sinceNanos = endNanos;

  private long requestedAtNanos = endNanos;
  private long answeredRequestAtNanos = endNanos;
  private boolean renewing;
  private boolean arrivedMeanwhile;
  private boolean urgent;

  boolean covers(long nowNanos) {
    return nowNanos - endNanos < 0;
  }

  long deadlineNanos() {
    return deadlineNanos;
  }

  void setDeadlineMs(int deadlineMs) {
    deadlineNanos = TimeUnit.MILLISECONDS.toNanos(deadlineMs);
    endNanos = sinceNanos + deadlineNanos;
    urgent = true;
  }

  long millisUntilDue(long nowNanos) {
    long dueNanos = requestedAtNanos + deadlineNanos / RENEWALS_PER_DEADLINE;
    return urgent ? 0 : TimeUnit.NANOSECONDS.toMillis(dueNanos - nowNanos);
  }

  boolean isRenewing() {
    return renewing;
  }

  /** A request has gone out that extends everything held, or opens a stream. */
  void requested(long nowNanos) {
    requestedAtNanos = nowNanos;
    renewing = true;
    arrivedMeanwhile = false;
    urgent = false;
  }

  void messagesArrived() {
    arrivedMeanwhile = true;
  }

  /** The broker has answered that request. */
  void renewed() {
    // What crossed the request was not extended by it, but was sent after the answer before.
    sinceNanos = arrivedMeanwhile ? answeredRequestAtNanos : requestedAtNanos;
    answeredRequestAtNanos = requestedAtNanos;
    endNanos = sinceNanos + deadlineNanos;
    renewing = false;
  }
}
