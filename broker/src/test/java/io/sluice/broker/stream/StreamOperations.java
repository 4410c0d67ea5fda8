package io.sluice.broker.stream;

import io.sluice.broker.stream.Deletions.AckedDeletion;
import io.sluice.broker.stream.Deletions.Fate;
import java.util.List;
import java.util.OptionalLong;

/** What the core, the model and Redis can all do to one stream. Named groups must exist. */
interface StreamOperations {
  /** A result in two parts: what a Redis client could see too, and the rest. */
  record Outcome(Object reply, Object detail) {}

  /** How many entries a read asks for, and how many its visitor takes before it declines one. */
  record Take(int count, int accepted) {
    static final Take ALL = upTo(Integer.MAX_VALUE);

    static Take upTo(int count) {
      return new Take(count, Integer.MAX_VALUE);
    }
  }

  record Caller(String group, String consumer, long nowMs) {}

  enum NackKind {
    SILENT,
    FAIL,
    FATAL,
    SET_COUNT
  }

  /** Appends entries, each a list of names and values. Returns the refusal, or null. */
  IdRefusal append(EntryId first, List<List<String>> entries);

  /** Appends with {@code ms-*}, and returns the ID or null. */
  EntryId appendWithin(long ms, List<String> fields);

  Fate delete(EntryId id, References references);

  AckedDeletion ackAndDelete(String group, EntryId id, References references);

  long ack(String group, EntryId first, int count);

  boolean nack(String group, EntryId id, NackKind kind, long newCount, boolean force);

  long trim(Trim trim);

  IdRefusal setId(EntryId last, OptionalLong added, EntryId maxDeleted);

  Outcome range(EntryId low, EntryId high, boolean backward, Take take);

  boolean createGroup(String group, EntryId position, long entriesRead);

  boolean destroyGroup(String group);

  void moveTo(String group, EntryId position, long entriesRead);

  long deleteConsumer(String group, String consumer);

  Outcome readNew(Caller caller, Take take, boolean noAck, long dueAtMs);

  Outcome readHistory(Caller caller, EntryId after, Take take);

  Outcome claim(Caller caller, List<EntryId> ids, ClaimTerms terms, int accepted);

  /** The reply is the cursor, the claimed IDs and the deleted IDs. */
  Outcome autoClaim(Caller caller, EntryId start, Take take, ClaimTerms terms);

  /** Returns all the state that a replay must rebuild. */
  Outcome state();
}
