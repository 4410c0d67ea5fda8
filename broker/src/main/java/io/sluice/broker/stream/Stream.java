package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.Name;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A log of entries in ID order, with its consumer groups.
 *
 * <p>This class and {@link Group} hold the state and the few methods that change it. Operations
 * that first have to decide something are built from those: see {@link Deletions}, {@link Trim},
 * {@link GroupReads} and {@link Claims}. Confined to one thread.
 */
public final class Stream {
  /** This object, its name, its log and its places in the keyspace. */
  private static final int OVERHEAD_BYTES = 424;

  private final byte database;
  private final StreamEffects effects;
  private final MemoryMeter memory;
  private final EntryLog log;
  private Name key;
  private Name origin = Name.EMPTY;
  private @Nullable IdempotentIds idempotentIds;
  private @Nullable Retainer retainer;
  private @Nullable Timetable timetable;
  private NavigableMap<Name, Group> groups = Collections.emptyNavigableMap();

  // The last ID, which as an object would add a twentieth to a small stream.
  private long lastMs;
  private long lastSeq;

  /** Above {@link #lastId} only if XSETID has moved that back. */
  private EntryId highestEverId = EntryId.MIN;

  private EntryId maxDeletedId = EntryId.MIN;
  private long entriesAdded;
  private long published;
  private boolean discarded;
  private int lastCheckpoint;

  /** Makes an empty stream, whose memory also counts toward {@code total}. */
  public Stream(StreamKey place, StreamEffects effects, BlockStore blocks, MemoryMeter total) {
    this.database = (byte) place.database();
    this.key = place.name();
    this.effects = effects;
    this.memory = new MemoryMeter(total);
    this.log = new EntryLog(this, blocks, memory);
    memory.add(OVERHEAD_BYTES + (long) key.length());
  }

  public int database() {
    return database;
  }

  public Name key() {
    return key;
  }

  /** Only the keyspace that holds the stream may do this, and it reports the effect. */
  public void rename(Name newKey) {
    memory.add((long) newKey.length() - key.length());
    key = newKey;
  }

  /** Returns the number of live entries. A stream with none still remembers its last ID. */
  public long length() {
    return log.live();
  }

  /** Returns the highest ID handed out, whether or not that entry is still here. */
  public EntryId lastId() {
    return new EntryId(lastMs, lastSeq);
  }

  /** Returns the highest ID deleted by name. Trims do not move it. */
  public EntryId maxDeletedId() {
    return maxDeletedId;
  }

  public long entriesAdded() {
    return entriesAdded;
  }

  /** Counts the entries that have come since the broker started. It is not stored. */
  public long published() {
    return published;
  }

  public long nodeCount() {
    return log.nodeCount();
  }

  /** Returns the packed size of the entries, in memory and on disk. */
  public long entryBytes() {
    return log.size();
  }

  public boolean hasEntriesOnDiskAlone() {
    return log.hasColdBlocks();
  }

  /** Tells whether this checkpoint has yet to deal with the stream, and notes that it now has. */
  public boolean markInCheckpoint(int checkpoint) {
    boolean first = lastCheckpoint != checkpoint;
    lastCheckpoint = checkpoint;
    return first;
  }

  /** Estimates the heap that a copy would take, with its pending entries at their worst. */
  public long worstMemoryBytes() {
    return memory.bytes()
        + memory.reservedBytes()
        + (log.blockCount() == 0 ? 0 : 2 * log.store().unwrittenBytes());
  }

  /** Estimates the heap that the stream takes, without its blocks in the cache. */
  public long memoryBytes() {
    return memory.bytes();
  }

  /** Returns the lowest live ID. */
  public @Nullable EntryId firstId() {
    return firstIdFrom(EntryId.MIN);
  }

  /** Returns the lowest live ID at or after the given one. */
  public @Nullable EntryId firstIdFrom(EntryId id) {
    EntryCursor cursor = cursor();
    return cursor.seek(id) ? cursor.id() : null;
  }

  /** Returns the highest live ID. */
  public @Nullable EntryId topId() {
    return log.topId();
  }

  public boolean hasEntryAfter(EntryId id) {
    EntryId top = lastId().isAfter(id) ? topId() : null;
    return top != null && top.isAfter(id);
  }

  public boolean contains(EntryId id) {
    return cursor().find(id);
  }

  /**
   * Returns the first of {@code count} consecutive IDs for entries added now, or null if the stream
   * has run out. IDs keep rising when the clock stands still or goes back.
   */
  public @Nullable EntryId nextId(long nowMs, int count) {
    if (Long.compareUnsigned(nowMs, lastMs) > 0) {
      return new EntryId(nowMs, 0);
    }
    EntryId next = lastId().next();
    if (next == null || EntryId.hasRoom(next.seq(), count)) {
      return next;
    }
    return new EntryId(next.ms(), EntryId.MAX_HALF).next();
  }

  /** Returns the next ID within a millisecond, or null if that one is past or used up. */
  public @Nullable EntryId nextIdWithin(long ms) {
    EntryId next = nextId(ms, 1);
    return next != null && next.ms() == ms ? next : null;
  }

  /** Tells why an entry could not be appended with this ID, or returns null if it could. */
  public @Nullable IdRefusal checkAppend(EntryId id) {
    if (id.equals(EntryId.MIN)) {
      return IdRefusal.ZERO;
    }
    if (lastId().equals(EntryId.MAX)) {
      return IdRefusal.EXHAUSTED;
    }
    return id.isAfter(lastId()) ? null : IdRefusal.NOT_ABOVE_LAST;
  }

  /** Appends entries that are new, as opposed to recovered, and counts them. */
  public void publish(EntryId first, int count, ByteReader packed, NodeLimits limits) {
    append(first, count, packed, limits);
    published += count;
  }

  /**
   * Appends entries with consecutive IDs.
   *
   * @param first from {@link #nextId}, or accepted by {@link #checkAppend}
   * @param packed from {@link EntryBatch#packed}
   */
  public void append(EntryId first, int count, ByteReader packed, NodeLimits limits) {
    if (count < 1 || checkAppend(first) != null || !EntryId.hasRoom(first.seq(), count)) {
      throw new IllegalArgumentException(count + " entries from " + first + " after " + lastId());
    }
    effects.appended(this, first, count, packed);
    log.append(first, count, new PackedEntry(packed), limits);
    lastMs = first.ms();
    lastSeq = first.seq() + count - 1;
    if (!first.isAfter(highestEverId)) {
      // XSETID has moved the IDs back, so a pending entry that had been trimmed may exist again.
      groups.values().forEach(group -> group.pending().claimableSinceMs = Long.MIN_VALUE);
    }
    entriesAdded += count;
  }

  /** Removes the entries from one ID to another, inclusive, and returns how many were live. */
  public long remove(EntryId from, EntryId to) {
    for (Group group : groups.values()) {
      group.releaseWaiting(from, to);
    }
    effects.removed(this, from, to);
    beforeBlocksChange(from);
    return log.remove(from, to);
  }

  void beforeBlocksChange(EntryId from) {
    if (retainer != null) {
      retainer.beforeBlocksChange(from);
    }
  }

  /**
   * Moves the last ID, and the two counters where they are given, as XSETID does.
   *
   * @param newMaxDeletedId {@link EntryId#MIN} leaves it alone
   * @return why nothing was changed, or null
   */
  public @Nullable IdRefusal setId(EntryId newLastId, OptionalLong added, EntryId newMaxDeletedId) {
    if (newMaxDeletedId.isAfter(newLastId)) {
      return IdRefusal.BELOW_GIVEN_MAX_DELETED;
    }
    if (maxDeletedId.isAfter(newLastId)) {
      return IdRefusal.BELOW_MAX_DELETED;
    }
    EntryId top = topId();
    if (top != null && top.isAfter(newLastId)) {
      return IdRefusal.BELOW_TOP_ENTRY;
    }
    if (added.isPresent() && added.getAsLong() < length()) {
      return IdRefusal.ADDED_BELOW_LENGTH;
    }
    EntryId maxDeleted = newMaxDeletedId.equals(EntryId.MIN) ? maxDeletedId : newMaxDeletedId;
    setCounters(newLastId, added.orElse(entriesAdded), maxDeleted);
    return null;
  }

  public void setCounters(EntryId newLastId, long newEntriesAdded, EntryId newMaxDeletedId) {
    effects.countersSet(this, newLastId, newEntriesAdded, newMaxDeletedId);
    if (lastId().isAfter(newLastId)) {
      noteUsed(lastId());
      if (retainer != null) {
        retainer.beforeIdsMoveBack(newLastId);
      }
      if (timetable != null) {
        timetable.forgetIndex();
      }
      log.forgetDeletedAfter(newLastId);
    }
    restoreCounters(newLastId, newEntriesAdded, newMaxDeletedId);
  }

  /** Notes an ID that may be pending, though it is above the last. */
  public void noteUsed(EntryId id) {
    highestEverId = EntryId.max(highestEverId, id);
  }

  void restoreCounters(EntryId newLastId, long newEntriesAdded, EntryId newMaxDeletedId) {
    lastMs = newLastId.ms();
    lastSeq = newLastId.seq();
    entriesAdded = newEntriesAdded;
    maxDeletedId = newMaxDeletedId;
  }

  public Retention retention() {
    return retainer == null ? Retention.KEEP_ALL : retainer.retention();
  }

  /** Removes nothing by itself: see {@link #retainer}. */
  public void setRetention(Retention retention) {
    if (!retention.equals(retention())) {
      effects.retentionSet(this, retention);
      restoreRetention(retention);
    }
  }

  void restoreRetention(Retention retention) {
    if (retainer != null) {
      retainer.close();
    }
    retainer = retention.equals(Retention.KEEP_ALL) ? null : new Retainer(this, retention);
  }

  /** Returns what applies the retention, or null if the stream keeps everything. */
  public @Nullable Retainer retainer() {
    return retainer;
  }

  /** Returns null unless the stream holds another's delayed entries. */
  public @Nullable Timetable timetable() {
    return timetable;
  }

  /** Makes this a stream of delayed entries, and notes how far they have been moved. */
  public void setMoved(Timetable.Mark mark) {
    effects.movedSet(this, mark);
    restoreMoved(mark);
  }

  void restoreMoved(Timetable.Mark mark) {
    if (timetable == null) {
      timetable = new Timetable(this, memory, mark);
    }
    timetable.mark = mark;
  }

  /** Returns where an import copied the stream from. It is empty once anything else changes it. */
  public Name origin() {
    return origin;
  }

  public void setOrigin(Name newOrigin) {
    if (!newOrigin.equals(origin)) {
      effects.originSet(this, newOrigin);
      restoreOrigin(newOrigin);
    }
  }

  void restoreOrigin(Name newOrigin) {
    memory.add((long) newOrigin.length() - origin.length());
    origin = newOrigin;
  }

  /** Most streams have none, so the first call makes them. */
  public IdempotentIds idempotentIds() {
    if (idempotentIds == null) {
      idempotentIds = new IdempotentIds(this, memory);
    }
    return idempotentIds;
  }

  public boolean hasIdempotentIds() {
    return idempotentIds != null;
  }

  public IdempotentIds.Report idempotenceReport(long nowMs) {
    if (idempotentIds == null) {
      return IdempotentIds.Report.UNUSED;
    }
    idempotentIds.forgetOld(nowMs);
    return idempotentIds.report();
  }

  public @Nullable Group group(Name name) {
    return groups.get(name);
  }

  /** Returns a live view of the groups, by name. */
  public NavigableMap<Name, Group> groups() {
    return Collections.unmodifiableNavigableMap(groups);
  }

  /**
   * Makes a group that reads on after {@code position}, or returns null if the name is taken.
   *
   * @param entriesRead see {@link Group#entriesRead}
   */
  public @Nullable Group createGroup(Name name, EntryId position, long entriesRead) {
    if (groups.containsKey(name)) {
      return null;
    }
    long readCount = plausibleReadCount(entriesRead);
    effects.groupCreated(this, name, position, readCount);
    return restoreGroup(name, position, readCount);
  }

  /** Caps a count of entries read, given by a client, at the number ever added. */
  public long plausibleReadCount(long entriesRead) {
    // The count of entries added is unsigned, since XSETID can put it just below 2^63.
    boolean tooHigh =
        entriesRead != Group.UNKNOWN_READ_COUNT
            && Long.compareUnsigned(entriesRead, entriesAdded) > 0;
    return tooHigh ? entriesAdded : entriesRead;
  }

  Group restoreGroup(Name name, EntryId position, long entriesRead) {
    if (groups.isEmpty()) {
      groups = new TreeMap<>();
    }
    Group group = new Group(this, name, position, entriesRead, new MemoryMeter(memory));
    groups.put(name, group);
    return group;
  }

  /** Returns the lowest position of any group, or {@link EntryId#MAX} if there is none. */
  EntryId reachedByAll() {
    EntryId lowest = EntryId.MAX;
    for (Group group : groups.values()) {
      lowest = EntryId.min(lowest, group.position());
    }
    return lowest;
  }

  /** Tells whether any group has an ID pending from one to another, inclusive. */
  boolean hasPendingBetween(EntryId from, EntryId to) {
    for (Group group : groups.values()) {
      if (group.pending().firstBetween(from, to) != null) {
        return true;
      }
    }
    return false;
  }

  void noteReleased(EntryId from, EntryId to) {
    if (retainer != null) {
      retainer.released(from, to);
    }
  }

  /** Acks an entry for every group, as one effect however many there are. */
  public void releaseEverywhere(EntryId id) {
    if (hasPendingBetween(id, id)) {
      effects.releasedEverywhere(this, id);
      groups.values().forEach(group -> group.change(Tile.of(id), null));
    }
  }

  /** Removes a group with all that it has pending, and tells whether there was one. */
  public boolean destroyGroup(Name name) {
    Group group = groups.get(name);
    if (group == null) {
      return false;
    }
    effects.groupDestroyed(group);
    groups.remove(name);
    group.discard();
    return true;
  }

  /** Takes the stream out of the memory total. It must not be changed afterwards. */
  public void discard() {
    discarded = true;
    log.discard();
    memory.detach();
  }

  public boolean isDiscarded() {
    return discarded;
  }

  StreamEffects effects() {
    return effects;
  }

  EntryLog log() {
    return log;
  }

  EntryCursor cursor() {
    return new EntryCursor(log);
  }
}
