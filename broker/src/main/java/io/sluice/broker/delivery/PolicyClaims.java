package io.sluice.broker.delivery;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.ClaimGate;
import io.sluice.broker.stream.ClaimTerms;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Failures;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Tile;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Holds claims to a group's policy. A claim takes only the first pending message of a key, and the
 * later ones are taken back from their holder. Taking a delivery over counts as its failure.
 */
public final class PolicyClaims implements ClaimGate {
  private static final Name CLAIMED = Name.of("It was claimed from an idle consumer.");

  private final Dispatch dispatch;
  private final Name claimer;
  private final boolean countsAsDelivery;
  private final boolean byName;
  private final long nowMs;
  private int room;

  private PolicyClaims(
      Dispatch dispatch, Name claimer, boolean countsAsDelivery, boolean byName, long nowMs) {
    this.dispatch = dispatch;
    this.claimer = claimer;
    this.countsAsDelivery = countsAsDelivery;
    this.byName = byName;
    this.nowMs = nowMs;
    this.room = dispatch.room();
  }

  /**
   * Returns the terms that a group allows a Redis client. It may put the operation off.
   *
   * @param byName whether the claim names its messages, and so may cut a backoff short
   */
  public static ClaimTerms ofRedisClient(
      Group group, Name claimer, ClaimTerms asked, boolean byName, long nowMs) {
    return group.hasPolicy() ? terms(group, claimer, asked, 0, byName, nowMs) : asked;
  }

  /** The same for a delivery with a deadline, which with 0 is the group's. */
  public static ClaimTerms withDeadline(
      Group group, Name claimer, long minIdleMs, int ackDeadlineMs, boolean byName, long nowMs) {
    ClaimTerms asked =
        ClaimTerms.redelivery(minIdleMs, nowMs, Ask.dueAtMs(group, ackDeadlineMs, nowMs));
    return group.hasPolicy() ? terms(group, claimer, asked, ackDeadlineMs, byName, nowMs) : asked;
  }

  private static ClaimTerms terms(
      Group group, Name claimer, ClaimTerms asked, int ackDeadlineMs, boolean byName, long nowMs) {
    Dispatch dispatch = Dispatch.of(group);
    dispatch.index(nowMs);
    return new ClaimTerms(
        asked.minIdleMs(),
        asked.deliveredAtMs(),
        Ask.dueAtMs(group, ackDeadlineMs, nowMs),
        asked.countsAsDelivery(),
        asked.newCount(),
        false,
        new PolicyClaims(dispatch, claimer, asked.countsAsDelivery(), byName, nowMs));
  }

  @Override
  public @Nullable Failures admit(EntryId id, Delivery held) {
    if (isExtension(held)) {
      // An earlier message of this same claim may have had it taken back.
      return held.equals(dispatch.group.pending().get(id)) ? held.failures() : null;
    }
    KeyOrder order = dispatch.orderIfAny();
    int slot = order == null ? Slots.NONE : order.firstOf(Tile.of(id));
    Lane lane = order == null || slot == Slots.NONE ? null : order.slots.lane(slot);
    if (held.isDead() || dispatch.group.isPaused() || (lane != null && lane.head != slot)) {
      return null;
    }
    if (held.owner() == null) {
      boolean hasWaited = byName || held.isLinedUp() || held.dueAtMs() <= nowMs;
      return hasWaited && room > 0 && (lane == null || lane.inFlight == 0) ? held.failures() : null;
    }
    Delivery failed =
        Retries.afterFailure(dispatch.group, held, CLAIMED, OptionalLong.empty(), nowMs);
    if (failed.isDead()) {
      Retries.giveBack(dispatch, Tile.of(id), failed, nowMs);
      return null;
    }
    return failed.failures();
  }

  /** Redis workers claim their own messages with JUSTID, to show that they are still at work. */
  private boolean isExtension(Delivery held) {
    return !countsAsDelivery && held.owner() != null && held.owner().name().equals(claimer);
  }

  @Override
  public void taken(EntryId id, Delivery held) {
    room -= held.owner() == null ? 1 : 0;
    KeyOrder order = dispatch.orderIfAny();
    int slot = order == null || isExtension(held) ? Slots.NONE : order.firstOf(Tile.of(id));
    if (order != null && slot != Slots.NONE) {
      Retries.takeBackAfter(dispatch.group, order, slot, nowMs);
    }
  }
}
