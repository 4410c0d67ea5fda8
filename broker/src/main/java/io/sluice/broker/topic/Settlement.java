package io.sluice.broker.topic;

import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.PendingRun;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An ack, a nack or an extension, ready to apply to receipts. It works run by run. */
public final class Settlement {
  /** Finishes messages. A late ack counts too, since the work is done whoever holds them now. */
  public static final Settlement ACK = new Settlement(null);

  private static final long FIRST_BACKOFF_MS = 1_000;
  private static final long MAX_BACKOFF_MS = 5 * 60_000;

  /**
   * Names the deliveries of {@code count} consecutive IDs.
   *
   * @param attempt their delivery count, or 0 for any
   */
  public record Receipt(EntryId first, int count, long attempt) {}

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

  /** The state that follows a current delivery, or null if the message stops being pending. */
  private final @Nullable UnaryOperator<Delivery> next;

  private Settlement(@Nullable UnaryOperator<Delivery> next) {
    this.next = next;
  }

  public static Settlement nackWithBackoff(long nowMs) {
    return nack(Settlement::backoffMs, nowMs);
  }

  public static Settlement nackWithDelay(long delayMs, long nowMs) {
    return nack(attempt -> delayMs, nowMs);
  }

  private static Settlement nack(LongUnaryOperator delayMs, long nowMs) {
    return new Settlement(
        held -> Delivery.unowned(held.count(), nowMs + delayMs.applyAsLong(held.count())));
  }

  public static Settlement extend(long ackDeadlineMs, long nowMs) {
    return new Settlement(
        held -> new Delivery(held.owner(), nowMs, held.count(), nowMs + ackDeadlineMs));
  }

  private static long backoffMs(long attempt) {
    long doublings = Math.min(Math.max(attempt - 1, 0), Integer.SIZE);
    return Math.min(FIRST_BACKOFF_MS << doublings, MAX_BACKOFF_MS);
  }

  public void apply(Group group, Receipt receipt, Outcomes outcomes) {
    EntryId last = receipt.first().plus(receipt.count() - 1);
    int done = 0;
    while (done < receipt.count()) {
      PendingRun run = group.pending().firstBetween(receipt.first().plus(done), last);
      int start = run == null ? receipt.count() : (int) (run.first().seq() - receipt.first().seq());
      outcomes.add(Outcome.NOT_PENDING, start - done);
      if (run == null) {
        return;
      }
      outcomes.add(apply(group, run, receipt.attempt()), run.length());
      done = start + run.length();
    }
  }

  private Outcome apply(Group group, PendingRun run, long attempt) {
    Delivery held = run.delivery();
    if (next == null) {
      group.release(run.first(), run.length());
    } else if (held.owner() == null || (attempt != 0 && attempt != held.count())) {
      return Outcome.STALE;
    } else {
      group.hold(run.with(next.apply(held)));
    }
    return Outcome.DONE;
  }
}
