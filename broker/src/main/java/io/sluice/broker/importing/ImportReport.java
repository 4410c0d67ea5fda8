package io.sluice.broker.importing;

import io.sluice.broker.bytes.Name;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What became of each stream, in the order of their keys.
 *
 * @param origin what the copies are marked with
 * @param skippedKeys how many keys of each other kind matched
 * @param unreadKeys how many of those could not be read, and so may be streams
 * @param otherDatabases those of the source that have keys too, if it would say
 */
public record ImportReport(
    String origin,
    List<Outcome> streams,
    Map<String, Long> skippedKeys,
    long unreadKeys,
    List<Integer> otherDatabases) {
  /** From best to worst. */
  public enum Status {
    EQUAL,
    /** The copy equals a replica, which may be behind its primary. */
    UNCONFIRMED,
    /** The source has changed since it was read. Another run catches up. */
    MOVED_ON,
    /** The source no longer has the stream. Its copy is kept, since it may be all that is left. */
    GONE,
    FAILED
  }

  /** One stream. It has counts only if it was copied to the end. */
  public record Outcome(Name key, Status status, String detail, @Nullable Counts counts) {
    /**
     * What the source had when it was last read.
     *
     * @param copied the entries that this run added to the copy
     */
    public record Counts(long entries, long copied, long groups, long pending) {}
  }

  public Status worst() {
    return streams.stream()
        .map(Outcome::status)
        .max(Comparator.naturalOrder())
        .orElse(Status.EQUAL);
  }

  /** Tells whether clients may switch over: no stream that matches can be missing or stale. */
  public boolean isEqual() {
    return unreadKeys == 0 && worst() == Status.EQUAL;
  }

  public long count(Status status) {
    return streams.stream().filter(stream -> stream.status == status).count();
  }
}
