package io.sluice.broker.stream;

import io.sluice.broker.bytes.Name;

/** One named member of a {@link Group}. */
public final class GroupConsumer {
  /** The value of {@link #activeAtMs} for a consumer that has never been given an entry. */
  public static final long NEVER_ACTIVE = -1;

  private static final int OVERHEAD_BYTES = 136;

  private final Name name;

  /** One of 64 bits, shared with other consumers, that lets a search skip pending pages. */
  final long ownerBit;

  long pendingCount;
  long seenAtMs;
  long activeAtMs = NEVER_ACTIVE;
  boolean subscribed;

  GroupConsumer(Name name, int ordinal) {
    this.name = name;
    this.ownerBit = 1L << (ordinal % Long.SIZE);
  }

  public Name name() {
    return name;
  }

  public long pendingCount() {
    return pendingCount;
  }

  /**
   * Returns when it last read or claimed, with or without result. An empty poll is not worth a disk
   * sync, so after a restart this is the time of its last delivery.
   */
  public long seenAtMs() {
    return seenAtMs;
  }

  /** Returns when an entry last became pending for it. */
  public long activeAtMs() {
    return activeAtMs;
  }

  /** Tells whether it lasts only as long as a connection, and so cannot outlive a restart. */
  public boolean isSubscribed() {
    return subscribed;
  }

  public static int memoryBytes(Name name) {
    return OVERHEAD_BYTES + name.length();
  }
}
