package io.sluice.broker.stream;

/** What compaction has had to leave, and the ack or the time that makes it worth another look. */
final class Leftovers {
  private EntryId firstPending = EntryId.MAX;
  private EntryId lastPending = EntryId.MIN;
  private long acked;
  private EntryId firstPutOff = EntryId.MAX;
  private long putOffUntilMs = Long.MAX_VALUE;

  void leaveUntilAcked(EntryId id) {
    firstPending = EntryId.min(firstPending, id);
    lastPending = EntryId.max(lastPending, id);
  }

  void leaveUntil(EntryId id, long atMs) {
    firstPutOff = EntryId.min(firstPutOff, id);
    putOffUntilMs = Math.min(putOffUntilMs, atMs);
  }

  /** Notes that a group no longer has these pending. */
  void released(EntryId from, EntryId to) {
    if (!from.isAfter(lastPending) && !firstPending.isAfter(to)) {
      long more = from.ms() == to.ms() ? to.seq() - from.seq() : 0;
      acked += 1 + Math.max(0, Math.min(more, Integer.MAX_VALUE));
    }
  }

  /** Returns about how many acks there have been among those that were left. */
  long acked() {
    return acked;
  }

  boolean anyReady(long nowMs) {
    return acked > 0 || nowMs >= putOffUntilMs;
  }

  /** Forgets those that are ready, and returns the lowest, or {@link EntryId#MAX} if none is. */
  EntryId takeReady(long nowMs) {
    EntryId first = EntryId.MAX;
    if (acked > 0) {
      first = firstPending;
      firstPending = EntryId.MAX;
      lastPending = EntryId.MIN;
      acked = 0;
    }
    if (nowMs >= putOffUntilMs) {
      first = EntryId.min(first, firstPutOff);
      firstPutOff = EntryId.MAX;
      putOffUntilMs = Long.MAX_VALUE;
    }
    return first;
  }
}
