package io.sluice.broker.delivery;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Failures;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.GroupCursor;
import io.sluice.broker.stream.GroupReads;
import io.sluice.broker.stream.PendingRun;
import io.sluice.broker.stream.Policy;
import io.sluice.broker.stream.TileList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One delivery to one consumer. It reads only what is in memory. */
final class Handout {
  /** How many new messages it passes over or sets aside before it lets others have the loop. */
  private static final int MAX_PASSED = 64 << 10;

  private static final Delivery SET_ASIDE = Delivery.unowned(0, Delivery.LINED_UP);

  private final Dispatch dispatch;
  private final Group group;
  private final Ask ask;
  private final long nowMs;
  private final MessageSink sink;
  private final GroupConsumer consumer;
  private final GroupCursor cursor;

  /** The messages given that have {@link #state}, and that the pending list has yet to hear of. */
  private final TileList given = new TileList();

  private final TileList setAside = new TileList();

  /** The lanes to close at the end, if the consumer is to get no more of them for now. */
  private final List<Lane> opened = new ArrayList<>();

  private Delivery state;
  private @Nullable Holder holder;
  private int room;
  private int givenCount;
  private boolean gaveAny;

  Handout(Dispatch dispatch, Ask ask, long nowMs, MessageSink sink) {
    this.dispatch = dispatch;
    this.group = dispatch.group;
    this.ask = ask;
    this.nowMs = nowMs;
    this.sink = sink;
    this.consumer = group.seeConsumer(ask.consumer(), nowMs);
    this.cursor = new GroupCursor(group);
    this.state = new Delivery(consumer, nowMs, 1, Ask.dueAtMs(group, ask.ackDeadlineMs(), nowMs));
    this.room = Math.min(sink.room(), dispatch.room());
  }

  /** Tells whether the consumer got anything. */
  boolean run(Bounds bounds) {
    // Only new messages need memory. Retries flow regardless, since acking them frees it.
    if (giveDue()
        && giveLinedUp()
        && dispatch.mayRead(bounds, nowMs)
        && bounds.hasRoomForNew(group)) {
      giveNew(bounds);
    }
    recordGiven();
    record(setAside, SET_ASIDE);
    opened.forEach(lane -> dispatch.order(nowMs).close(lane));
    if (gaveAny) {
      group.noteActive(consumer, nowMs);
    }
    return gaveAny;
  }

  /** Tells whether to go on. New messages must not pass those that are due. */
  private boolean giveDue() {
    EntryId from = EntryId.MIN;
    for (PendingRun run;
        from != null && room > 0 && (run = dispatch.nextDueWithoutKey(from, nowMs)) != null; ) {
      for (int i = 0; i < run.length() && room > 0; i++) {
        EntryId id = run.first().plus(i);
        if (cursor.isCold(id)) {
          return false;
        }
        if (cursor.find(id)) {
          giveAgain(run.delivery());
        } else {
          group.release(id, 1);
        }
      }
      from = run.last().next();
    }
    return room > 0;
  }

  /** Tells whether to go on. */
  private boolean giveLinedUp() {
    KeyOrder order = dispatch.orderIfAny();
    if (order == null) {
      return true;
    }
    Holder taker = holder(order);
    int share = ask.pipelined() ? Integer.MAX_VALUE : order.fairShare(nowMs);
    for (int slot = -1;
        room > 0
            && (slot = order.nextFor(taker, opened.size() < share, slot + 1)) != Slots.NONE; ) {
      EntryId id = order.slots.id(slot);
      if (cursor.isCold(id)) {
        return false;
      }
      if (!cursor.find(id)) {
        group.release(id, 1);
        if (dispatch.orderIfAny() != order) {
          return false;
        }
      } else if (order.slots.state[slot] == Slots.FRESH
          ? give(cursor.entry(), 1, 0)
          : giveAgain(Objects.requireNonNull(group.pending().get(id)))) {
        Lane lane = order.slots.lane(slot);
        order.take(slot, taker);
        noteTaken(order, lane);
      }
    }
    return room > 0;
  }

  private void noteTaken(KeyOrder order, Lane lane) {
    if (state.failures().count() > 0) {
      // It may well fail again, and all that went out behind it would have to come back.
      order.close(lane);
    } else if (!ask.pipelined() && lane.inFlight == 1) {
      opened.add(lane);
    }
  }

  private void giveNew(Bounds bounds) {
    Policy policy = group.policy();
    boolean filtered = !policy.filter().valuesByName().isEmpty();
    EntryId limit = bounds.readLimit(group);
    long heldRoom =
        group.hasPolicy() ? bounds.heldLimit(group) - group.pending().unownedCount() : 1;
    int passed = 0;
    long read = 0;
    long lastMs = 0;
    long lastSeq = 0;
    boolean more = cursor.seekWarm(Objects.requireNonNull(group.position().next()));
    for (;
        more && room > 0 && heldRoom > 0 && passed < MAX_PASSED && !cursor.isAfter(limit);
        more = cursor.nextWarm()) {
      Entry entry = cursor.entry();
      if (filtered && !policy.filter().matches(entry)) {
        passed++;
      } else if (policy.ordered() && entry.findField(policy.keyField())) {
        KeyOrder order = dispatch.order(nowMs);
        Lane lane = order.lanes.laneOf(order.lanes.hashOf(entry));
        if (!KeyOrder.isNextFor(lane, holder(order))) {
          order.addWaiting(entry.ms(), entry.seq(), lane, Slots.FRESH);
          setAside.add(entry.ms(), entry.seq());
          heldRoom--;
          passed++;
        } else if (give(entry, 1, 0)) {

          order.addInFlight(entry.ms(), entry.seq(), lane, holder(order));
          noteTaken(order, lane);
        } else {
          break;
        }
      } else if (!give(entry, 1, 0)) {
        break;
      }
      lastMs = entry.ms();
      lastSeq = entry.seq();
      read++;
    }
    if (read > 0) {
      GroupReads.moveOver(group, new EntryId(lastMs, lastSeq), read);
    }
    if (more && cursor.isAfter(limit) && limit.isAfter(group.position())) {
      group.moveTo(limit, group.entriesRead());
    }
    dispatch.restUntilMs = passed == MAX_PASSED ? nowMs + 1 : Long.MIN_VALUE;
  }

  private Holder holder(KeyOrder order) {
    if (holder == null) {
      holder = order.holder(consumer);
      holder.maxPerKey = ask.maxPerKey();
    }
    return holder;
  }

  private boolean giveAgain(Delivery before) {
    return give(cursor.entry(), before.nextCount(), before.failures().count());
  }

  private boolean give(Entry entry, long count, int failures) {
    entry.rewind();
    if (!sink.visit(entry, count, failures)) {
      room = 0;
      return false;
    }
    if (count != state.count() || failures != state.failures().count()) {
      recordGiven();
      state =
          new Delivery(
              consumer,
              nowMs,
              count,
              state.dueAtMs(),
              0,
              failures == 0 ? Failures.NONE : new Failures(failures, Name.EMPTY));
    }
    given.add(entry.ms(), entry.seq());
    givenCount++;
    gaveAny = true;
    room--;
    return true;
  }

  private void recordGiven() {
    record(given, state);
    group.counters().countDelivered(givenCount, state.count());
    givenCount = 0;
  }

  private void record(TileList ids, Delivery newState) {
    dispatch.deaf = true;
    ids.drainTo(tile -> group.hold(tile, newState));
    dispatch.deaf = false;
  }
}
