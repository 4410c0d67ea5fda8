package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The state of a pending entry. Entries that were delivered together share one.
 *
 * @param owner who holds the entry, or null while it waits
 * @param deliveredAtMs when its idle time began
 * @param count how often it has been delivered
 * @param dueAtMs the ack deadline, or the end of a wait; or one of the marks below
 * @param turn orders deliveries that have the same time. The pending list sets it
 */
public record Delivery(
    @Nullable GroupConsumer owner,
    long deliveredAtMs,
    long count,
    long dueAtMs,
    int turn,
    Failures failures) {
  /** The due time of a delivery that only a claim can move, as all of Redis's are. */
  public static final long NEVER_DUE = Long.MAX_VALUE;

  /** The due time of an entry that goes out when its key's turn comes. */
  public static final long LINED_UP = Long.MAX_VALUE - 1;

  /** The due time of an entry that is on its way to dead letters. */
  public static final long DEAD = Long.MAX_VALUE - 2;

  private static final int HAS_OWNER = 1;
  private static final int HAS_FAILURES = 2;

  public Delivery(@Nullable GroupConsumer owner, long deliveredAtMs, long count, long dueAtMs) {
    this(owner, deliveredAtMs, count, dueAtMs, 0, Failures.NONE);
  }

  /** Returns the state of a nacked entry, which counts as idle for any length of time. */
  public static Delivery unowned(long count, long dueAtMs) {
    return new Delivery(null, Long.MIN_VALUE, count, dueAtMs);
  }

  /** Returns the state that follows when this entry is given back. */
  public Delivery waitingUntil(long newDueAtMs) {
    return new Delivery(null, Long.MIN_VALUE, count, newDueAtMs, 0, failures);
  }

  public Delivery with(Failures newFailures) {
    return new Delivery(owner, deliveredAtMs, count, dueAtMs, turn, newFailures);
  }

  /** Reads what {@link #writeTo} wrote. The owner must be a consumer of the group. */
  public static Delivery readFrom(ByteReader in, Group group) {
    return readFrom(in, group::consumer);
  }

  /** The same, with another way to find the owner. */
  public static Delivery readFrom(
      ByteReader in, Function<Name, @Nullable GroupConsumer> consumers) {
    long count = in.readVarint();
    long dueAtMs = in.readVarint();
    int flags = in.readInt(HAS_OWNER | HAS_FAILURES);
    Delivery delivery = unowned(count, dueAtMs);
    if ((flags & HAS_OWNER) != 0) {
      GroupConsumer owner = consumers.apply(Name.readFrom(in));
      MalformedBytes.require(owner != null, "a delivery names a consumer that does not exist");
      delivery = new Delivery(owner, in.readVarint(), count, dueAtMs);
    }
    return (flags & HAS_FAILURES) == 0
        ? delivery
        : delivery.with(new Failures(in.readInt(Integer.MAX_VALUE), Name.readFrom(in)));
  }

  /** Leaves out the turn, which replay arrives at by itself. */
  public void writeTo(ByteWriter out) {
    out.writeVarint(count);
    out.writeVarint(dueAtMs);
    out.writeByte((owner == null ? 0 : HAS_OWNER) | (failures.count() == 0 ? 0 : HAS_FAILURES));
    if (owner != null) {
      owner.name().writeTo(out);
      out.writeVarint(deliveredAtMs);
    }
    if (failures.count() > 0) {
      out.writeVarint(failures.count());
      failures.error().writeTo(out);
    }
  }

  Delivery inTurn(int newTurn) {
    return newTurn == turn
        ? this
        : new Delivery(owner, deliveredAtMs, count, dueAtMs, newTurn, failures);
  }

  public boolean isLinedUp() {
    return dueAtMs == LINED_UP;
  }

  public boolean isDead() {
    return dueAtMs == DEAD;
  }

  /** Tells whether the group has set the entry aside, and no consumer has had it yet. */
  boolean isUndelivered() {
    return count == 0 && owner == null && dueAtMs != NEVER_DUE;
  }

  /** Returns when the broker has to act on the entry, whether or not a consumer asks. */
  long expiresAtMs() {
    return owner != null ? dueAtMs : isDead() ? Long.MIN_VALUE : NEVER_DUE;
  }

  /** Returns the count after one more delivery. A fatal nack has already set the highest. */
  public long nextCount() {
    return count == Long.MAX_VALUE ? count : count + 1;
  }

  /** Returns the time since delivery, which a clock that went back does not make negative. */
  public long idleMs(long nowMs) {
    return owner == null ? Long.MAX_VALUE : Math.max(0, nowMs - deliveredAtMs);
  }

  /** A record's own goes through method handles, which are slow until they are fully compiled. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Delivery that
            && owner == that.owner
            && deliveredAtMs == that.deliveredAtMs
            && count == that.count
            && dueAtMs == that.dueAtMs
            && turn == that.turn
            && Objects.equals(failures, that.failures));
  }

  @Override
  public int hashCode() {
    return Objects.hash(owner, deliveredAtMs, count, dueAtMs, turn, failures);
  }
}
