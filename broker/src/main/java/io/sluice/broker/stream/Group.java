package io.sluice.broker.stream;

import io.sluice.broker.bytes.Name;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A consumer group: how far it has read, who its consumers are, and what they have pending. */
public final class Group {
  /** The value of {@link #entriesRead} when deletions or a move have made it unknowable. */
  public static final long UNKNOWN_READ_COUNT = -1;

  private static final int OVERHEAD_BYTES = 496;

  private final Stream stream;
  private final Name name;
  private final MemoryMeter memory;
  private final PendingList pending;
  private final NavigableMap<Name, GroupConsumer> consumers = new TreeMap<>();
  private final ReturnedEntries returned;
  private final GroupCounters counters = new GroupCounters();
  private @Nullable Policy policy;
  private @Nullable PendingWatcher watcher;
  private boolean paused;
  private EntryId position;
  private @Nullable Bookmark bookmark;
  private long entriesRead;
  private int consumersCreated;
  private boolean discarded;

  Group(Stream stream, Name name, EntryId position, long entriesRead, MemoryMeter memory) {
    this.stream = stream;
    this.name = name;
    this.position = position;
    this.entriesRead = entriesRead;
    this.memory = memory;
    this.pending = new PendingList(memory);
    this.returned = new ReturnedEntries(memory);
    memory.add(OVERHEAD_BYTES + (long) name.length());
  }

  public Stream stream() {
    return stream;
  }

  public Name name() {
    return name;
  }

  /** Tells whether the group or its stream has been deleted. */
  public boolean isDiscarded() {
    return discarded || stream.isDiscarded();
  }

  /** Returns the ID after which new deliveries begin. */
  public EntryId position() {
    return position;
  }

  /** Returns Redis's count of the entries ever added up to the position. Lag does not use it. */
  public long entriesRead() {
    return entriesRead;
  }

  /** Counts the live entries that the group has not reached, exactly. */
  public long lag() {
    Bookmark mark = bookmark();
    return mark == null
        ? stream.log().countAfter(position)
        : mark.liveAfter() + stream.log().countAfter(mark.block().lastId());
  }

  /** Counts the messages that no consumer has had: the lag, and those that were set aside. */
  public long undelivered() {
    return lag() + pending.undeliveredCount();
  }

  /** Counts the messages that a consumer has had, and that are not acked. */
  public long unacked() {
    return pending.count() - pending.undeliveredCount();
  }

  /** Counts the messages that consumers have now. */
  public long inFlight() {
    return pending.count() - pending.unownedCount();
  }

  /** Tells whether {@link #lag} is above zero, without counting. */
  public boolean hasUnread() {
    return stream.hasEntryAfter(position);
  }

  boolean hasYetToAck(EntryId id) {
    return id.isAfter(position) || pending.get(id) != null;
  }

  public GroupCounters counters() {
    return counters;
  }

  /** Returns the lowest ID that is pending or not yet reached. */
  public @Nullable EntryId oldestUnackedId() {
    Bookmark mark = bookmark();
    EntryId next = position.next();
    EntryId unread = mark != null ? mark.nextId() : next == null ? null : stream.firstIdFrom(next);
    EntryId held = pending.firstId();
    return held == null || (unread != null && held.isAfter(unread)) ? unread : held;
  }

  /** Returns the age, by its ID, of the oldest message that the group has not acked. */
  public long lagMs(long nowMs) {
    EntryId oldest = oldestUnackedId();
    return oldest == null || Long.compareUnsigned(oldest.ms(), nowMs) > 0 ? 0 : nowMs - oldest.ms();
  }

  /** Returns null unless the position is within a block. */
  private @Nullable Bookmark bookmark() {
    Block block = blockWithoutBookmark();
    if (block != null) {
      bookmark = Bookmark.at(block, position);
    }
    return bookmark;
  }

  /** Drops an outdated bookmark, and returns the block to open for a new one, if any. */
  @Nullable Block blockWithoutBookmark() {
    EntryId next = position.next();
    Block block = next == null ? null : stream.log().blockAround(next);
    if (block != null && bookmark != null && bookmark.isAt(block, position)) {
      return null;
    }
    bookmark = null;
    return block;
  }

  /** Without one, the group treats Redis clients as Redis does. */
  public boolean hasPolicy() {
    return policy != null;
  }

  /** Returns its own policy, or else the one for groups that have none. */
  public Policy policy() {
    return policy == null ? Policy.NONE : policy;
  }

  /** Leaves the pending entries as they are. */
  public void setPolicy(@Nullable Policy newPolicy) {
    stream.effects().policySet(this, newPolicy);
    restorePolicy(newPolicy);
  }

  void restorePolicy(@Nullable Policy newPolicy) {
    memory.add(
        (newPolicy == null ? 0L : newPolicy.memoryBytes())
            - (policy == null ? 0 : policy.memoryBytes()));
    policy = newPolicy;
  }

  public boolean isPaused() {
    return paused;
  }

  public void setPaused(boolean nowPaused) {
    stream.effects().pauseSet(this, nowPaused);
    restorePaused(nowPaused);
  }

  void restorePaused(boolean nowPaused) {
    paused = nowPaused;
  }

  public ReturnedEntries returned() {
    return returned;
  }

  /** Gives the group its own copy of an entry, packed as in a batch, and makes that due. */
  public void takeReturned(EntryId id, byte[] packed) {
    stream.effects().entryReturned(this, id, packed);
    returned.put(id, packed);
    change(Tile.of(id), Delivery.unowned(0, 0));
  }

  public @Nullable PendingWatcher watcher() {
    return watcher;
  }

  public void setWatcher(PendingWatcher newWatcher) {
    watcher = newWatcher;
  }

  /** Returns the meter that the watcher counts toward. */
  public MemoryMeter memory() {
    return memory;
  }

  public PendingList pending() {
    return pending;
  }

  public @Nullable GroupConsumer consumer(Name consumerName) {
    return consumers.get(consumerName);
  }

  /** Returns a live view of the consumers, by name. */
  public NavigableMap<Name, GroupConsumer> consumers() {
    return Collections.unmodifiableNavigableMap(consumers);
  }

  /**
   * Returns each consumer's lowest {@code count} pending entries, in one pass. A search for each
   * would cover most of the list when there are many consumers.
   */
  public Map<GroupConsumer, List<PendingRun>> firstRunsOfEachConsumer(long count) {
    Map<GroupConsumer, Long> wanted = new HashMap<>();
    for (GroupConsumer consumer : consumers.values()) {
      if (consumer.pendingCount > 0) {
        wanted.put(consumer, Math.min(count, consumer.pendingCount));
      }
    }
    Map<GroupConsumer, List<PendingRun>> found = new HashMap<>();
    PendingRun run = pending.first(EntryId.MIN, PendingFilter.ALL);
    for (; run != null && !wanted.isEmpty(); run = pending.after(run, PendingFilter.ALL)) {
      GroupConsumer owner = run.delivery().owner();
      Long left = wanted.remove(owner);
      if (owner != null && left != null) {
        int length = (int) Math.min(left, run.length());
        found
            .computeIfAbsent(owner, first -> new ArrayList<>())
            .add(new PendingRun(run.first(), length, run.delivery()));
        if (left > length) {
          wanted.put(owner, left - length);
        }
      }
    }
    return found;
  }

  /** Sets the position, forward or back. Pending entries stay as they are. */
  public void moveTo(EntryId newPosition, long newEntriesRead) {
    stream.effects().groupMoved(this, newPosition, newEntriesRead);
    position = newPosition;
    entriesRead = newEntriesRead;
  }

  /** Notes that a consumer has turned up, which is all that it takes for one to exist. */
  public GroupConsumer seeConsumer(Name consumerName, long nowMs) {
    GroupConsumer consumer = consumers.get(consumerName);
    if (consumer == null) {
      return putConsumer(consumerName, nowMs, GroupConsumer.NEVER_ACTIVE, false);
    }
    consumer.seenAtMs = nowMs;
    return consumer;
  }

  /** Notes that a consumer has been given something. */
  public void noteActive(GroupConsumer consumer, long nowMs) {
    if (consumer.activeAtMs != nowMs) {
      putConsumer(consumer.name(), nowMs, nowMs, consumer.subscribed);
    }
  }

  /** Sets a consumer's state, and creates it if need be. */
  public GroupConsumer putConsumer(
      Name consumerName, long seenAtMs, long activeAtMs, boolean subscribed) {
    stream.effects().consumerPut(this, consumerName, seenAtMs, activeAtMs, subscribed);
    return restoreConsumer(consumerName, seenAtMs, activeAtMs, subscribed);
  }

  GroupConsumer restoreConsumer(
      Name consumerName, long seenAtMs, long activeAtMs, boolean subscribed) {
    GroupConsumer consumer = consumers.get(consumerName);
    if (consumer == null) {
      consumer = new GroupConsumer(consumerName, consumersCreated++);
      consumers.put(consumerName, consumer);
      memory.add(GroupConsumer.memoryBytes(consumerName));
    }
    consumer.seenAtMs = seenAtMs;
    consumer.activeAtMs = activeAtMs;
    consumer.subscribed = subscribed;
    return consumer;
  }

  /** Removes a consumer. What it held stops being pending; the result is how many that were. */
  public long deleteConsumer(Name consumerName) {
    GroupConsumer consumer = consumers.get(consumerName);
    if (consumer == null) {
      return 0;
    }
    stream.effects().consumerDeleted(this, consumer);
    long held = consumer.pendingCount;
    pending.forEachRunOf(consumer, run -> change(run.tile(), null));
    consumers.remove(consumerName);
    memory.add(-GroupConsumer.memoryBytes(consumerName));
    return held;
  }

  /** Makes entries pending, in place of any state that they had. */
  public void hold(PendingRun run) {
    stream.effects().held(this, run);
    pending.putLatest(run);
    if (watcher != null) {
      for (Tile ids : run.tiles()) {
        watcher.changed(ids, run.delivery());
      }
    }
  }

  /** The same, but the entries take no turn among those of their time. */
  public void hold(Tile ids, Delivery state) {
    stream.effects().held(this, ids, state);
    change(ids, state);
  }

  /** Releases {@code count} consecutive IDs on a consumer's word, and returns how many it had. */
  public int ack(EntryId first, int count) {
    int acked = release(first, count);
    counters.countAcked(acked);
    return acked;
  }

  /** Releases entries on a consumer's word. All of them must be pending. */
  public void ack(Tile ids) {
    release(ids);
    counters.countAcked(ids.count());
  }

  /** Takes {@code count} consecutive IDs off the pending list, and returns how many were on it. */
  public int release(EntryId first, int count) {
    if (pending.firstBetween(first, first.plus(count - 1)) == null) {
      return 0;
    }
    stream.effects().released(this, first, count);
    long before = pending.count();
    for (Tile ids : Tile.ofRange(first, count)) {
      change(ids, null);
    }
    return (int) (before - pending.count());
  }

  /** Takes the entries off the pending list. */
  public void release(Tile ids) {
    stream.effects().released(this, ids);
    change(ids, null);
  }

  /** Acks the entries between two IDs that wait under a policy, since they are being deleted. */
  void releaseWaiting(EntryId from, EntryId to) {
    PendingRun run =
        policy == null || pending.unownedCount() == 0 ? null : pending.firstBetween(from, to);
    while (run != null) {
      for (int i = 0; i < run.length() && run.delivery().owner() == null; i++) {
        if (!returned.has(run.first().plus(i))) {
          release(run.first().plus(i), 1);
        }
      }
      EntryId next = run.last().next();
      run = next == null ? null : pending.firstBetween(next, to);
    }
  }

  /** Changes the pending list, and reports no effect for doing so. */
  void change(Tile ids, @Nullable Delivery state) {
    pending.set(ids, state);
    if (state == null) {
      returned.remove(ids);
      stream.noteReleased(ids.first(), ids.last());
    }
    if (watcher != null) {
      watcher.changed(ids, state);
    }
  }

  void discard() {
    EntryId firstPending = pending.firstId();
    if (firstPending != null) {
      stream.noteReleased(firstPending, EntryId.MAX);
    }
    discarded = true;
    memory.detach();
  }
}
