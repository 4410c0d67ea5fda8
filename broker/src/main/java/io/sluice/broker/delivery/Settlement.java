package io.sluice.broker.delivery;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.PendingPart;
import io.sluice.broker.stream.Tile;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/** An ack, a nack or an extension, ready to apply to receipts. It works a tile at a time. */
public abstract class Settlement {
  /**
   * Finishes messages. A late ack counts too, since the work is done, unless a key's order is at
   * stake: the message may be running elsewhere, or have been done ahead of one that failed.
   */
  public static final Settlement ACK =
      new Settlement() {
        @Override
        long apply(Dispatch dispatch, PendingPart part, long attempt) {
          Tile ids = part.ids();
          long done = part.delivery().isLinedUp() ? 0 : ids.mask();
          if (!isAttempt(attempt, part.delivery())) {
            done = dispatch.isIndexed() ? done & ~dispatch.keyed(ids) : 0;
          }
          if (done != 0) {
            dispatch.group.ack(ids.with(done));
          }
          return done;
        }
      };

  /** Changes nothing, and is done for the deliveries that are still going on. */
  public static final Settlement CHECK = ofCurrent((dispatch, part) -> {});

  /**
   * Names deliveries.
   *
   * @param attempt their delivery count, or 0 for any
   */
  public record Receipt(List<Tile> ids, long attempt) {
    public Receipt(EntryId first, int count, long attempt) {
      this(Tile.ofRange(first, count), attempt);
    }
  }

  /** What a settlement did with one message. */
  public enum Outcome {
    DONE,
    NOT_PENDING,
    STALE
  }

  /** Receives the outcomes, in the order of the messages. */
  @FunctionalInterface
  public interface Outcomes {
    void add(Outcome outcome, int messages);
  }

  private Settlement() {}

  /** Ends attempts as failures. With no delay the messages wait out the group's backoff. */
  public static Settlement fail(OptionalLong delayMs, Name error, long nowMs) {
    return nack((group, held) -> Retries.afterFailure(group, held, error, delayMs, nowMs), nowMs);
  }

  /** Gives messages back at no cost to their attempts. */
  public static Settlement release(long delayMs, long nowMs) {
    return nack((group, held) -> held.waitingUntil(nowMs + delayMs), nowMs);
  }

  private static Settlement nack(BiFunction<Group, Delivery, Delivery> next, long nowMs) {
    return new Settlement() {
      @Override
      long apply(Dispatch dispatch, PendingPart part, long attempt) {
        Delivery held = part.delivery();
        if (isCurrent(attempt, held)) {
          Retries.giveBack(dispatch, part.ids(), next.apply(dispatch.group, held), nowMs);
        }
        return isCurrentOrTakenBack(attempt, held) ? part.ids().mask() : 0;
      }
    };
  }

  /** Sends messages to dead letters. */
  public static Settlement bury(Name error, long nowMs) {
    return new Settlement() {
      @Override
      long apply(Dispatch dispatch, PendingPart part, long attempt) {
        Delivery held = part.delivery();
        if (!isCurrentOrTakenBack(attempt, held)) {
          return 0;
        }
        Delivery dead = held.waitingUntil(Delivery.DEAD).with(held.failures().plusOne(error));
        Retries.giveBackEach(dispatch, part.ids(), dead, nowMs);
        return part.ids().mask();
      }
    };
  }

  /**
   * Restarts deadlines.
   *
   * @param ackDeadlineMs 0 for the group's
   */
  public static Settlement extend(int ackDeadlineMs, long nowMs) {
    return ofCurrent(
        (dispatch, part) -> {
          Delivery held = part.delivery();
          long dueAtMs = Ask.dueAtMs(dispatch.group, ackDeadlineMs, nowMs);
          dispatch.group.hold(
              part.ids(),
              new Delivery(held.owner(), nowMs, held.count(), dueAtMs, 0, held.failures()));
        });
  }

  private static Settlement ofCurrent(BiConsumer<Dispatch, PendingPart> action) {
    return new Settlement() {
      @Override
      long apply(Dispatch dispatch, PendingPart part, long attempt) {
        if (!isCurrent(attempt, part.delivery())) {
          return 0;
        }
        action.accept(dispatch, part);
        return part.ids().mask();
      }
    };
  }

  private static boolean isAttempt(long attempt, Delivery held) {
    return attempt == 0 || attempt == held.count();
  }

  private static boolean isCurrent(long attempt, Delivery held) {
    return held.owner() != null && isAttempt(attempt, held);
  }

  /** A nack of several messages of one key finds the later ones taken back by the first. */
  private static boolean isCurrentOrTakenBack(long attempt, Delivery held) {
    return (held.owner() != null || (held.isLinedUp() && held.count() > 0))
        && isAttempt(attempt, held);
  }

  /** Returns the mask of the messages for which it is done. */
  abstract long apply(Dispatch dispatch, PendingPart part, long attempt);

  public void apply(Group group, Receipt receipt, Outcomes outcomes) {
    Dispatch dispatch = Dispatch.of(group);
    for (Tile ids : receipt.ids()) {
      long done = 0;
      long delivered = 0;
      List<PendingPart> parts = group.pending().partsOf(ids);
      if (parts.size() > 1) {
        // Within a key, the earlier message must be settled first.
        parts.sort(Comparator.comparing(part -> part.ids().first()));
      }
      for (PendingPart part : parts) {
        delivered |= part.delivery().count() > 0 ? part.ids().mask() : 0;
        done |= apply(dispatch, part, receipt.attempt());
      }
      report(ids.mask(), done, delivered, outcomes);
    }
  }

  private static void report(long named, long done, long delivered, Outcomes outcomes) {
    if (done == named) {
      outcomes.add(Outcome.DONE, Long.bitCount(named));
      return;
    }
    for (long rest = named; rest != 0; rest &= rest - 1) {
      long bit = Long.lowestOneBit(rest);
      outcomes.add(
          (done & bit) != 0
              ? Outcome.DONE
              : (delivered & bit) != 0 ? Outcome.STALE : Outcome.NOT_PENDING,
          1);
    }
  }
}
