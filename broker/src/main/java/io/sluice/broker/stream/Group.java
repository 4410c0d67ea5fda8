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

  private static final int OVERHEAD_BYTES = 360;

  private final Stream stream;
  private final Name name;
  private final MemoryMeter memory;
  private final PendingList pending;
  private final NavigableMap<Name, GroupConsumer> consumers = new TreeMap<>();
  private EntryId position;
  private @Nullable Bookmark bookmark;
  private long entriesRead;
  private long discardedMessages;
  private int consumersCreated;
  private boolean discarded;

  Group(Stream stream, Name name, EntryId position, long entriesRead, MemoryMeter memory) {
    this.stream = stream;
    this.name = name;
    this.position = position;
    this.entriesRead = entriesRead;
    this.memory = memory;
    this.pending = new PendingList(memory);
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

  /** Tells whether {@link #lag} is above zero, without counting. */
  public boolean hasUnread() {
    return stream.hasEntryAfter(position);
  }

  boolean hasYetToAck(EntryId id) {
    return id.isAfter(position) || pending.get(id) != null;
  }

  /** Counts what retention has removed before this group acked it, since the broker started. */
  public long discardedMessages() {
    return discardedMessages;
  }

  void countDiscarded(long messages) {
    discardedMessages += messages;
  }

  /** Returns the lowest ID that is pending or not yet reached. */
  public @Nullable EntryId oldestUnackedId() {
    Bookmark mark = bookmark();
    EntryId next = position.next();
    EntryId unread = mark != null ? mark.nextId() : next == null ? null : stream.firstIdFrom(next);
    EntryId held = pending.firstId();
    return held == null || (unread != null && held.isAfter(unread)) ? unread : held;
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
    pending.forEachRunOf(consumer, run -> removePending(run.first(), run.last()));
    consumers.remove(consumerName);
    memory.add(-GroupConsumer.memoryBytes(consumerName));
    return held;
  }

  /** Makes entries pending, in place of any state that they had. */
  public void hold(PendingRun run) {
    stream.effects().held(this, run);
    pending.putLatest(run);
  }

  /** Acks {@code count} consecutive IDs, and returns how many of them were pending. */
  public int release(EntryId first, int count) {
    EntryId last = first.plus(count - 1);
    if (pending.firstBetween(first, last) == null) {
      return 0;
    }
    stream.effects().released(this, first, count);
    long before = pending.count();
    removePending(first, last);
    return (int) (before - pending.count());
  }

  private void removePending(EntryId from, EntryId to) {
    pending.remove(from, to);
    stream.noteReleased(from, to);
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
