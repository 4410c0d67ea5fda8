package io.sluice.broker.delivery;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.GroupCursor;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.PendingRun;
import io.sluice.broker.stream.PendingWatcher;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Tile;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives out one group's messages by its policy, to either port, and tells when there are any. It
 * holds what that takes beyond the group's stored state, and is made when it is first needed.
 */
public final class Dispatch implements PendingWatcher {
  private static final int OVERHEAD_BYTES = 320;
  private static final int ORDER_OVERHEAD_BYTES = 360;
  private static final int INDEX_STEP = 32 << 10;

  /** An order that a burst has left larger than this, and than its messages need, is made anew. */
  private static final int KEPT_ORDER_BYTES = 16 << 10;

  private static final int SPARSE_BYTES_PER_MESSAGE = 1024;
  private static final long SIZE_CHECK_MS = 5_000;

  /** How soon a reader looks again when it waits for something outside the group. */
  private static final long RECHECK_MS = 100;

  final Group group;

  /** A delivery keeps the order up to date itself, and sets this meanwhile. */
  boolean deaf;

  /** A search that has passed over many messages rests until then, so that others get a turn. */
  long restUntilMs = Long.MIN_VALUE;

  /** When to look for idle consumers. */
  long consumerCheckMs = Long.MIN_VALUE;

  private @Nullable KeyOrder order;

  /** While the order is made anew, the old one still knows the keys of deleted messages. */
  private @Nullable KeyOrder replaced;

  private long seed;
  private long chargedBytes;

  /** The order knows the keys of the pending messages up to here, or with null of them all. */
  private @Nullable EntryId indexedThrough;

  private long sizeCheckMs;
  private int turn;

  private Dispatch(Group group) {
    this.group = group;
    group.memory().add(OVERHEAD_BYTES);
    forgetOrder();
  }

  public static Dispatch of(Group group) {
    if (group.watcher() instanceof Dispatch dispatch) {
      return dispatch;
    }
    Dispatch dispatch = new Dispatch(group);
    group.setWatcher(dispatch);
    return dispatch;
  }

  /** Gives a number that rises with each call, by which a topic's partitions take turns. */
  public int nextTurn() {
    return turn++ & Integer.MAX_VALUE;
  }

  /** Returns when a consumer that holds no key may next get something. That may be too early. */
  public long nextWorkForAnyoneMs(Bounds bounds, long nowMs) {
    if (room() == 0) {
      return Long.MAX_VALUE;
    }
    if (!isIndexed()
        || (order != null && order.hasFreeReady())
        || mayRead(bounds, nowMs)
        || group.pending().first(EntryId.MIN, PendingFilter.dueBy(nowMs)) != null) {
      return nowMs;
    }
    long dueMs = group.pending().earliestDueMs();
    dueMs = dueMs >= Delivery.DEAD ? Long.MAX_VALUE : dueMs;
    return group.hasUnread()
        ? Math.min(dueMs, restUntilMs > nowMs ? restUntilMs : nowMs + RECHECK_MS)
        : dueMs;
  }

  public boolean hasWorkForKeyHolders() {
    return order != null && order.hasHeldReady() && room() > 0;
  }

  public boolean hasWorkForKeysOf(Name consumerName) {
    GroupConsumer consumer = group.consumer(consumerName);
    return consumer != null && order != null && room() > 0 && order.holder(consumer).readyLanes > 0;
  }

  public boolean hasWorkFor(Name consumer, Bounds bounds, long nowMs) {
    return hasWorkForKeysOf(consumer) || nextWorkForAnyoneMs(bounds, nowMs) <= nowMs;
  }

  public void noteWaiting(int consumers, long nowMs) {
    if (order != null) {
      order.noteWaiting(consumers, nowMs);
    }
  }

  /** Has keys that are with busy consumers set free, if this one has nothing to take. */
  public void askForKeys(Name consumerName) {
    if (order != null && order.hasHeldReady() && !hasWorkForKeysOf(consumerName)) {
      order.shareWith(order.holder(group.consumer(consumerName)));
    }
  }

  /** Returns how many more messages may be in flight. */
  int room() {
    return group.isPaused()
        ? 0
        : (int)
            Math.max(0, group.policy().maxInFlight() - (group.hasPolicy() ? group.inFlight() : 0));
  }

  /** Tells whether there are new messages, and nothing but memory could keep them back. */
  public boolean mayRead(Bounds bounds, long nowMs) {
    if (!group.hasUnread() || room() == 0 || restUntilMs == nowMs + 1) {
      return false;
    }
    return !group.hasPolicy() || (isWithinBounds(group, bounds) && !hasPendingAhead());
  }

  /** Tells whether there are new messages that a limit would keep from any consumer. */
  public static boolean isAtLimit(Group group, Bounds bounds) {
    boolean heldBack =
        group.hasPolicy()
            && (group.inFlight() >= group.policy().maxInFlight() || !isWithinBounds(group, bounds));
    return (heldBack || !bounds.hasRoomForNew(group)) && group.hasUnread();
  }

  private static boolean isWithinBounds(Group group, Bounds bounds) {
    return group.pending().unownedCount() < bounds.heldLimit(group)
        && bounds.readLimit(group).isAfter(group.position());
  }

  /** That is so only for a moment, after the group has been moved back. */
  boolean hasPendingAhead() {
    EntryId last = group.pending().lastId();
    return last != null && last.isAfter(group.position());
  }

  /**
   * Adds the blocks that {@link #deliver} will open to a plan. It may itself put the operation off,
   * so nothing must have been delivered yet.
   */
  public void plan(Name consumerName, int count, Bounds bounds, long nowMs, Prefetch prefetch) {
    // A plan has a limit, which blocks that will not be read must not use up.
    if (!hasWorkFor(consumerName, bounds, nowMs)) {
      return;
    }
    index(nowMs);
    if (!group.stream().hasEntriesOnDiskAlone()) {
      return;
    }
    PendingRun due = nextDueWithoutKey(EntryId.MIN, nowMs);
    if (due != null) {
      prefetch.pending(group, due.first(), PendingFilter.dueBy(nowMs), count);
    }
    if (order != null) {
      Holder taker = order.holder(group.consumer(consumerName));
      int slot = -1;
      for (int left = count;
          left > 0 && (slot = order.nextFor(taker, true, slot + 1)) != Slots.NONE;
          left--) {
        prefetch.entry(group.stream(), order.slots.id(slot));
      }
    }
    if (mayRead(bounds, nowMs) && bounds.hasRoomForNew(group)) {
      prefetch.unread(group, count);
    }
  }

  /** Fills the sink from memory: with what is due, then what has its turn, then new messages. */
  public void deliver(Ask ask, Bounds bounds, long nowMs, MessageSink sink) {
    boolean gaveAny = false;
    if (isIndexed() && hasWorkFor(ask.consumer(), bounds, nowMs)) {
      gaveAny = new Handout(this, ask, nowMs, sink).run(bounds);
      charge();
    } else if (group.consumer(ask.consumer()) != null) {
      // An empty poll keeps a name alive, and leaves no new one behind.
      group.seeConsumer(ask.consumer(), nowMs);
    }
    if (!gaveAny && sink.room() > 0 && !ask.pipelined()) {
      noteWaiting(1, nowMs);
    }
    if (sink.room() > 0) {
      askForKeys(ask.consumer());
    }
  }

  /**
   * Returns the first due messages that have no key to wait for. On its way it ends deliveries that
   * are past their deadline, and lines up the due messages that have a key.
   */
  @Nullable PendingRun nextDueWithoutKey(EntryId from, long nowMs) {
    PendingFilter due = PendingFilter.dueBy(nowMs);
    for (PendingRun run = group.pending().first(from, due);
        run != null;
        run = group.pending().first(run.first(), due)) {
      long keyed = keyed(run.tile());
      if (run.delivery().owner() != null) {
        Retries.expire(this, run, nowMs);
      } else if (order != null && keyed != 0) {
        Retries.lineUp(group, order, run.tile().with(keyed), run.delivery(), nowMs);
      } else {
        return run;
      }
    }
    return null;
  }

  /** Returns the mask of those of the IDs that are known to be kept in order. */
  long keyed(Tile ids) {
    return order == null ? 0 : order.keyed(ids);
  }

  @Nullable KeyOrder orderIfAny() {
    return order;
  }

  KeyOrder order(long nowMs) {
    if (order == null) {
      seed = seed == 0 ? nowMs : seed;
      order = new KeyOrder(seed);
      sizeCheckMs = nowMs + SIZE_CHECK_MS;
    }
    return order;
  }

  @Override
  public void changed(Tile ids, @Nullable Delivery state) {
    if (order != null && !deaf) {
      order.changed(ids, state);
    }
  }

  /** Has the keys of the pending messages read afresh, as it must be when older ones are added. */
  public void forgetOrder() {
    indexedThrough = group.policy().ordered() && group.pending().count() > 0 ? EntryId.MIN : null;
    replaced = indexedThrough == null ? null : replaced != null ? replaced : order;
    order = null;
    charge();
  }

  long nextSizeCheckMs() {
    return chargedBytes > KEPT_ORDER_BYTES ? sizeCheckMs : Long.MAX_VALUE;
  }

  void checkSize(long nowMs) {
    if (order != null && isIndexed() && nextSizeCheckMs() <= nowMs) {
      sizeCheckMs = nowMs + SIZE_CHECK_MS;
      if (chargedBytes > (long) SPARSE_BYTES_PER_MESSAGE * order.slots.live()) {
        forgetOrder();
      }
    }
  }

  boolean isIndexed() {
    return indexedThrough == null;
  }

  /** Learns the keys of all pending messages. That may put the operation off. */
  public void index(long nowMs) {
    while (!isIndexed()) {
      indexSome(nowMs);
    }
  }

  /** The same for a bounded number. What it has learnt stays, if it is put off. */
  void indexSome(long nowMs) {
    EntryId from = indexedThrough == null ? null : indexedThrough.next();
    if (from == null) {
      indexedThrough = null;
      return;
    }
    new Prefetch(Long.MAX_VALUE).pending(group, from, PendingFilter.ALL, INDEX_STEP).load();
    GroupCursor cursor = new GroupCursor(group);
    group
        .pending()
        .forEach(
            from,
            group.position(),
            PendingFilter.ALL,
            INDEX_STEP,
            (id, held) -> !cursor.isCold(id) && indexOne(id, held, cursor, nowMs));
    from = Objects.requireNonNull(indexedThrough).next();
    if (from == null || group.pending().firstBetween(from, group.position()) == null) {
      indexedThrough = null;
      replaced = null;
    }
    charge();
  }

  private boolean indexOne(EntryId id, Delivery held, GroupCursor cursor, long nowMs) {
    Entry entry = cursor.find(id) ? cursor.entry() : null;
    int oldSlot = entry != null || replaced == null ? Slots.NONE : replaced.firstOf(Tile.of(id));
    if (entry != null && entry.findField(group.policy().keyField())) {
      restore(order(nowMs), id, order(nowMs).lanes.hashOf(entry), held);
    } else if (replaced != null && oldSlot != Slots.NONE) {
      restore(order(nowMs), id, replaced.slots.lane(oldSlot).hash, held);
    } else if (held.isLinedUp()) {
      group.hold(Tile.of(id), held.waitingUntil(0));
    }
    indexedThrough = id;
    return true;
  }

  private void restore(KeyOrder keys, EntryId id, long hash, Delivery held) {
    Lane lane = keys.lanes.laneOf(hash);
    Delivery ahead =
        held.owner() == null || lane.front == Slots.NONE
            ? null
            : group.pending().get(keys.slots.id(lane.front));
    if (ahead != null && ahead.count() > 0) {
      // An earlier one was given back while the keys were not known.
      held = held.waitingUntil(Delivery.LINED_UP);
      group.hold(Tile.of(id), held);
    }
    if (held.owner() == null) {
      keys.addWaiting(id.ms(), id.seq(), lane, KeyOrder.stateOf(held));
    } else {
      keys.addInFlight(id.ms(), id.seq(), lane, keys.holder(held.owner()));
      keys.close(lane);
    }
  }

  private void charge() {
    long bytes = order == null ? 0 : ORDER_OVERHEAD_BYTES + order.memoryBytes();
    group.memory().add(bytes - chargedBytes);
    chargedBytes = bytes;
  }
}
