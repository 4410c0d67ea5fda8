package io.sluice.broker.delivery;

import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.Tile;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Knows whose turn it is for each key that a group has pending.
 *
 * <p>A key's messages form a {@link Lane}. While any is in flight the key belongs to that consumer,
 * which may get the next ones too for as long as the lane is open. Anything out of the ordinary
 * closes it until it has drained. None of this is stored: it follows from the pending list and the
 * entries.
 */
final class KeyOrder {
  private static final long CROWD_MEMORY_MS = 10_000;

  final Slots slots = new Slots();
  final LaneTable lanes;

  private final Map<@Nullable GroupConsumer, Holder> holders = new LinkedHashMap<>();
  private int freeReady;
  private int heldReady;

  /** How many consumers have lately wanted messages at one time. */
  private int crowd = 1;

  private long crowdSeenMs;

  KeyOrder(long seed) {
    this.lanes = new LaneTable(seed);
  }

  long memoryBytes() {
    return slots.memoryBytes() + lanes.memoryBytes();
  }

  /** With no consumer, it returns one that holds nothing. */
  Holder holder(@Nullable GroupConsumer consumer) {
    Holder holder = holders.get(consumer);
    return holder != null ? holder : new Holder(consumer);
  }

  /** Tells whether a key that nobody holds has a message to deliver. */
  boolean hasFreeReady() {
    return freeReady > 0;
  }

  boolean hasHeldReady() {
    return heldReady > 0;
  }

  /** Returns the first slot from one on that a consumer may take, or {@link Slots#NONE}. */
  int nextFor(Holder taker, boolean freeToo, int from) {
    int slot =
        taker.readyLanes + (freeToo ? freeReady : 0) == 0 ? Slots.NONE : slots.nextReady(from);
    while (slot != Slots.NONE
        && slots.lane(slot).holder != taker
        && !(freeToo && slots.lane(slot).holder == null)) {
      slot = slots.nextReady(slot + 1);
    }
    return slot;
  }

  /** Notes that this many consumers wait, besides the one or more at work. */
  void noteWaiting(int consumers, long nowMs) {
    int seen = consumers + Math.max(1, holders.size());
    if (lanes.inUse() > 0 && seen >= crowd(nowMs)) {
      crowd = seen;
      crowdSeenMs = nowMs;
    }
  }

  private int crowd(long nowMs) {
    return Math.abs(nowMs - crowdSeenMs) < CROWD_MEMORY_MS ? crowd : 1;
  }

  /** Returns how many of the keys one fetch may take. With all of a few, it would work alone. */
  int fairShare(long nowMs) {
    return 1 + (lanes.inUse() - 1) / crowd(nowMs);
  }

  /** Tells whether a new message of a lane could go straight to a consumer. */
  static boolean isNextFor(Lane lane, Holder taker) {
    return lane.isEmpty()
        || (lane.holder == taker && lane.front == Slots.NONE && hasRoom(lane, taker));
  }

  private static boolean hasRoom(Lane lane, Holder holder) {
    return lane.open && lane.inFlight < holder.maxPerKey;
  }

  /** Adds a message that is not in flight, above all the others. */
  void addWaiting(long ms, long seq, Lane lane, byte state) {
    int slot = append(ms, seq, lane, state);
    if (lane.front == Slots.NONE) {
      lane.front = slot;
      refresh(lane);
    }
  }

  /** Adds a message that is in flight, above all the others. */
  void addInFlight(long ms, long seq, Lane lane, Holder holder) {
    append(ms, seq, lane, Slots.IN_FLIGHT);
    unready(lane);
    send(lane, holder);
  }

  private int append(long ms, long seq, Lane lane, byte state) {
    lanes.countInUse(lane.isEmpty() ? 1 : 0);
    return slots.append(ms, seq, lane, state);
  }

  /** Notes that a ready slot has gone to a consumer. */
  void take(int slot, Holder holder) {
    Lane lane = slots.lane(slot);
    unready(lane);
    slots.state[slot] = Slots.IN_FLIGHT;
    send(lane, holder);
    refresh(lane);
  }

  private void send(Lane lane, Holder holder) {
    if (lane.inFlight++ == 0) {
      setHolder(lane, holder);
      lane.open = true;
      holder.openLanes++;
    }
  }

  /** Gives the holder no more of the key, which is free once what it has is settled. */
  void close(Lane lane) {
    Holder holder = lane.holder;
    if (holder != null && lane.open) {
      unready(lane);
      lane.open = false;
      holder.openLanes--;
    }
  }

  /** Follows a change in the pending list. */
  void changed(Tile ids, @Nullable Delivery state) {
    int first = firstOf(ids);
    slots.touchLanes(ids, first);
    for (int slot = first; slot != Slots.NONE; slot = slots.nextIn(ids, slot + 1)) {
      Lane lane = slots.lane(slot);
      unready(lane);
      lane.inFlight -= slots.state[slot] == Slots.IN_FLIGHT ? 1 : 0;
      if (state == null) {
        slots.finish(slot);
      } else {
        enter(slot, lane, state);
      }
      refresh(lane);
    }
  }

  private void enter(int slot, Lane lane, Delivery state) {
    GroupConsumer owner = state.owner();
    Holder holder = lane.holder;
    boolean extended =
        slots.state[slot] == Slots.IN_FLIGHT && holder != null && holder.consumer == owner;
    if (!extended) {
      close(lane);
    }
    slots.state[slot] = stateOf(state);
    if (owner == null) {
      lane.front = lane.front == Slots.NONE ? slot : Math.min(lane.front, slot);
    } else if (lane.inFlight++ == 0 && !extended) {
      setHolder(lane, null);
      setHolder(lane, holder(owner));
    }
  }

  static byte stateOf(Delivery state) {
    if (state.owner() != null) {
      return Slots.IN_FLIGHT;
    }
    return !state.isLinedUp()
        ? Slots.WAITING
        : state.count() == 0 && state.failures().count() == 0 ? Slots.FRESH : Slots.RETRY;
  }

  /** Returns the first slot that a tile names, or {@link Slots#NONE}. */
  int firstOf(Tile ids) {
    return slots.live() == 0 ? Slots.NONE : slots.nextIn(ids, slots.firstIn(ids));
  }

  /** Returns the mask of those of the IDs that have a key. */
  long keyed(Tile ids) {
    long mask = 0;
    for (int slot = firstOf(ids); slot != Slots.NONE; slot = slots.nextIn(ids, slot + 1)) {
      mask |= 1L << slots.seq[slot];
    }
    return mask;
  }

  /**
   * Closes some lanes of the consumer that holds the most, if another has nothing to do. Otherwise
   * a busy consumer, which always has each key's next message in flight, would keep them all.
   */
  void shareWith(Holder idle) {
    Holder richest = idle;
    for (Holder holder : holders.values()) {
      richest = holder.readyLanes > 0 && holder.lanes > richest.lanes ? holder : richest;
    }
    if (richest.lanes < 2 * idle.lanes + 2) {
      return;
    }
    int keptOpen = richest.lanes - (richest.lanes - idle.lanes) / 2;
    for (int slot = -1; richest.openLanes > keptOpen && richest.readyLanes > 0; ) {
      slot = slots.nextReady(slot + 1);
      if (slots.lane(slot).holder == richest) {
        close(slots.lane(slot));
      }
    }
  }

  /** Brings a lane that is not ready up to date with its slots. */
  private void refresh(Lane lane) {
    byte[] states = slots.state;
    while (lane.head != Slots.NONE && states[lane.head] == Slots.DONE) {
      lane.head = slots.next[lane.head];
    }
    while (lane.front != Slots.NONE && states[lane.front] <= Slots.IN_FLIGHT) {
      lane.front = slots.next[lane.front];
    }
    if (lane.inFlight == 0) {
      close(lane);
      setHolder(lane, null);
    }
    Holder holder = lane.holder;
    if (lane.head == Slots.NONE) {
      lanes.countInUse(-1);
    } else if (lane.front != Slots.NONE
        && states[lane.front] >= Slots.FRESH
        && (holder == null || hasRoom(lane, holder))) {
      lane.readySlot = lane.front;
      countReady(lane, 1);
    }
  }

  private void unready(Lane lane) {
    if (lane.readySlot != Slots.NONE) {
      countReady(lane, -1);
      lane.readySlot = Slots.NONE;
    }
  }

  private void countReady(Lane lane, int change) {
    slots.flipReady(lane.readySlot);
    if (lane.holder == null) {
      freeReady += change;
    } else {
      heldReady += change;
      lane.holder.readyLanes += change;
    }
  }

  private void setHolder(Lane lane, @Nullable Holder holder) {
    if (lane.holder != null && --lane.holder.lanes == 0) {
      holders.remove(lane.holder.consumer);
    }
    lane.holder = holder;
    if (holder != null && holder.lanes++ == 0) {
      holders.put(holder.consumer, holder);
    }
  }
}
