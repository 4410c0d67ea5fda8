package io.sluice.broker.stream;

import java.util.List;

/** Adds what Redis lacks, or does by a clock that a test cannot set. */
interface ExtendedOperations extends StreamOperations {
  /** Appends with automatic IDs, and returns the first or null. */
  EntryId appendAt(long nowMs, List<List<String>> entries);

  /** Claims what is idle, due and, unless {@code owner} is null, held by that consumer. */
  Outcome claimMatching(
      Caller caller,
      EntryId start,
      long minIdleMs,
      long dueByMs,
      String owner,
      Take take,
      long dueAtMs);

  boolean contains(EntryId id);

  /** Returns when each consumer was last seen, which a replay may lose. */
  List<Long> seenTimes();
}
