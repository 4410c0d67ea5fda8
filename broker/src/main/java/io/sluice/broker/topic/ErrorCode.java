package io.sluice.broker.topic;

/** Why an operation was refused. error.proto explains each to clients. */
public enum ErrorCode {
  INVALID_REQUEST,
  MESSAGE_TOO_LARGE,
  REQUEST_TOO_LARGE,
  TOPIC_NOT_FOUND,
  GROUP_NOT_FOUND,
  TOPIC_EXISTS,
  GROUP_EXISTS,
  MEMORY_FULL,
  OVERLOADED,
  SEQUENCE_TOO_OLD,
  IDS_EXHAUSTED,
  CONSUMER_REPLACED,
  DISK_FULL,
  DATA_DAMAGED,
  STALE_DELIVERY,
  CONFLICT,
  UNAUTHENTICATED,
  PERMISSION_DENIED,
  TOO_MANY_LOGINS,
  USER_NOT_FOUND,
  USER_EXISTS;

  /** Tells whether the same request could succeed later with no change on the client's side. */
  public boolean isTemporary() {
    return this == MEMORY_FULL || this == DISK_FULL || this == OVERLOADED;
  }
}
