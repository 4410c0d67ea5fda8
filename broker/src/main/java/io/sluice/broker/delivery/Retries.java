package io.sluice.broker.delivery;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.Failures;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.PendingRun;
import io.sluice.broker.stream.Policy;
import io.sluice.broker.stream.Tile;
import java.util.Objects;
import java.util.OptionalLong;

/** What becomes of a delivery that ends without an ack. */
final class Retries {
  private static final Name DEADLINE_PASSED = Name.of("The ack deadline passed.");

  private Retries() {}

  /** Ends deliveries that are past their deadline, as failures. */
  static void expire(Dispatch dispatch, PendingRun run, long nowMs) {
    Delivery held = run.delivery();
    Delivery next =
        afterFailure(dispatch.group, held, DEADLINE_PASSED, OptionalLong.empty(), held.dueAtMs());
    giveBack(dispatch, run.tile(), next, nowMs);
  }

  /** Returns the state that follows a failed attempt. With no delay it waits out the backoff. */
  static Delivery afterFailure(
      Group group, Delivery held, Name error, OptionalLong delayMs, long failedAtMs) {
    Failures failures = held.failures().plusOne(error);
    Policy policy = group.policy();
    long dueAtMs =
        policy.isExhaustedBy(failures.count())
            ? Delivery.DEAD
            : failedAtMs + delayMs.orElse(policy.backoffAfter(failures.count()));
    return held.waitingUntil(dueAtMs).with(failures);
  }

  /**
   * Puts messages in a waiting state. Of several with one key only the first gets there, and the
   * others are taken back behind it.
   */
  static void giveBack(Dispatch dispatch, Tile ids, Delivery next, long nowMs) {
    giveBack(dispatch, ids, next, false, nowMs);
  }

  /** The same, but each of them gets there. */
  static void giveBackEach(Dispatch dispatch, Tile ids, Delivery next, long nowMs) {
    giveBack(dispatch, ids, next, true, nowMs);
  }

  private static void giveBack(
      Dispatch dispatch, Tile ids, Delivery next, boolean each, long nowMs) {
    KeyOrder order = dispatch.orderIfAny();
    long keyless = ids.mask() & ~dispatch.keyed(ids);
    if (keyless != 0) {
      dispatch.group.hold(ids.with(keyless), next);
    }
    if (order == null) {
      return;
    }
    for (int slot = order.firstOf(ids);
        slot != Slots.NONE;
        slot = order.slots.nextIn(ids, slot + 1)) {
      boolean inFlight = order.slots.state[slot] == Slots.IN_FLIGHT;
      if (inFlight || each) {
        dispatch.group.hold(Tile.of(order.slots.id(slot)), next);
      }
      if (inFlight) {
        takeBackAfter(dispatch.group, order, slot, nowMs);
      }
    }
  }

  /**
   * Lines up due messages, and with them the rest of their keys, whose acks must not count alone.
   */
  static void lineUp(Group group, KeyOrder order, Tile ids, Delivery held, long nowMs) {
    group.hold(ids, held.waitingUntil(Delivery.LINED_UP));
    for (int slot = order.firstOf(ids);
        slot != Slots.NONE;
        slot = order.slots.nextIn(ids, slot + 1)) {
      int next = order.slots.next[slot];
      // A redriven message has never been out, and so takes nothing back.
      if (held.count() > 0 && next != Slots.NONE && order.slots.state[next] != Slots.RETRY) {
        takeBackAfter(group, order, slot, nowMs);
      }
    }
  }

  /** Lines up the later messages of a slot's key, so that no ack of their last delivery counts. */
  static void takeBackAfter(Group group, KeyOrder order, int first, long nowMs) {
    Slots slots = order.slots;
    for (int slot = slots.next[first];
        slot != Slots.NONE && slots.state[slot] != Slots.FRESH;
        slot = slots.next[slot]) {
      if (slots.state[slot] == Slots.IN_FLIGHT || slots.state[slot] == Slots.WAITING) {
        Delivery held = Objects.requireNonNull(group.pending().get(slots.id(slot)));
        if (held.owner() != null || held.dueAtMs() <= nowMs) {
          group.hold(Tile.of(slots.id(slot)), held.waitingUntil(Delivery.LINED_UP));
        }
      }
    }
  }
}
