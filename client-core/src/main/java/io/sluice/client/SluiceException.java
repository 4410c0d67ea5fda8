package io.sluice.client;

import org.jspecify.annotations.Nullable;

/**
 * A call failed. {@link #reason} says why, and {@link #outcomeUnknown} whether it may have worked.
 */
public final class SluiceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The cause of a failure, for programs. */
  public enum Reason {
    /** The broker found the request malformed. */
    INVALID_REQUEST,
    /** A message is over 3 MiB, or has over 10,000 headers. */
    MESSAGE_TOO_LARGE,
    /** The request is over 4 MiB. */
    REQUEST_TOO_LARGE,
    TOPIC_NOT_FOUND,
    GROUP_NOT_FOUND,
    TOPIC_EXISTS,
    GROUP_EXISTS,
    /** The broker's memory stayed full until the deadline. */
    MEMORY_FULL,
    /** The broker's disk stayed nearly full until the deadline. */
    DISK_FULL,
    /** The broker cannot read these messages from its disk. */
    DATA_DAMAGED,
    /** The broker stayed too busy until the deadline. */
    OVERLOADED,
    /** The broker no longer remembers whether it stored this batch. */
    SEQUENCE_TOO_OLD,
    /** A Redis client has used the topic's highest possible ID. */
    IDS_EXHAUSTED,
    /** Another subscription has taken this consumer name. */
    CONSUMER_REPLACED,
    /** A delivery named in a commit is over, so nothing was acked or published. */
    STALE_DELIVERY,
    /** The topic or group is not in a state that allows the change. */
    CONFLICT,
    /** The broker has users, and the client has no login or a wrong one. */
    UNAUTHENTICATED,
    /** The user lacks a right, which the message names. */
    PERMISSION_DENIED,
    /** Logins from this address kept failing until the deadline, so this one was not checked. */
    TOO_MANY_LOGINS,
    USER_NOT_FOUND,
    USER_EXISTS,
    /** No connection could be made, or it was lost. */
    UNAVAILABLE,
    /** The broker did not answer in time. */
    DEADLINE_EXCEEDED,
    /** The client already holds as much unfinished work as it may. */
    BUFFER_FULL,
    /** The client was closed. */
    CLOSED,
    /** Anything else, such as a reason that is newer than this SDK. */
    OTHER
  }

  private final Reason reason;
  private final boolean outcomeUnknown;

  /** Makes the exception for a call that changed nothing. */
  public SluiceException(Reason reason, String message) {
    this(reason, false, message, null);
  }

  public SluiceException(
      Reason reason, boolean outcomeUnknown, @Nullable String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
    this.outcomeUnknown = outcomeUnknown;
  }

  public Reason reason() {
    return reason;
  }

  /** Tells whether the call may have taken effect. If not, it certainly changed nothing. */
  public boolean outcomeUnknown() {
    return outcomeUnknown;
  }
}
