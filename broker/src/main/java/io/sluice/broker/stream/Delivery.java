package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import org.jspecify.annotations.Nullable;

/**
 * The state of a pending entry. Entries that were delivered together share one.
 *
 * @param owner who holds the entry, or null after a nack
 * @param deliveredAtMs when its idle time began
 * @param count how often it has been delivered
 * @param dueAtMs when the group may deliver it again unasked: the ack deadline, or the end of a
 *     nack's delay
 * @param turn orders deliveries that have the same time. The pending list sets it
 */
public record Delivery(
    @Nullable GroupConsumer owner, long deliveredAtMs, long count, long dueAtMs, long turn) {

  /** The due time of a delivery that only a claim can move, as all of Redis's are. */
  public static final long NEVER_DUE = Long.MAX_VALUE;

  public Delivery(@Nullable GroupConsumer owner, long deliveredAtMs, long count, long dueAtMs) {
    this(owner, deliveredAtMs, count, dueAtMs, 0);
  }

  /** Returns the state of a nacked entry, which counts as idle for any length of time. */
  public static Delivery unowned(long count, long dueAtMs) {
    return new Delivery(null, Long.MIN_VALUE, count, dueAtMs);
  }

  /** Reads what {@link #writeTo} wrote. The owner must be a consumer of the group. */
  public static Delivery readFrom(ByteReader in, Group group) {
    long count = in.readVarint();
    long dueAtMs = in.readVarint();
    if (in.readByte() == 0) {
      return unowned(count, dueAtMs);
    }
    GroupConsumer owner = group.consumer(Name.readFrom(in));
    if (owner == null) {
      throw new MalformedBytes("a delivery names a consumer that does not exist");
    }
    return new Delivery(owner, in.readVarint(), count, dueAtMs);
  }

  /** Leaves out the turn, which replay arrives at by itself. */
  public void writeTo(ByteWriter out) {
    out.writeVarint(count);
    out.writeVarint(dueAtMs);
    out.writeByte(owner == null ? 0 : 1);
    if (owner != null) {
      owner.name().writeTo(out);
      out.writeVarint(deliveredAtMs);
    }
  }

  Delivery inTurn(long newTurn) {
    return new Delivery(owner, deliveredAtMs, count, dueAtMs, newTurn);
  }

  /** Returns the count after one more delivery. A fatal nack has already set the highest. */
  public long nextCount() {
    return count == Long.MAX_VALUE ? count : count + 1;
  }

  /** Returns the time since delivery, which a clock that went back does not make negative. */
  public long idleMs(long nowMs) {
    return owner == null ? Long.MAX_VALUE : Math.max(0, nowMs - deliveredAtMs);
  }
}
