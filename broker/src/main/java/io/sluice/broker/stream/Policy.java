package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import io.sluice.protocol.Limits;

/**
 * How a group treats its messages. message.proto explains each setting.
 *
 * @param maxAttempts 0 for no limit
 * @param consumerExpiryMs 0 for never
 */
public record Policy(
    int ackDeadlineMs,
    int maxAttempts,
    int backoffMs,
    int maxBackoffMs,
    int maxInFlight,
    int maxHeld,
    boolean ordered,
    Name keyField,
    FieldFilter filter,
    long consumerExpiryMs) {
  public static final Policy DEFAULT =
      new Policy(
          Limits.DEFAULT_ACK_DEADLINE_MS,
          10,
          1_000,
          5 * 60_000,
          250_000,
          100_000,
          true,
          Entry.KEY_FIELD,
          FieldFilter.ALL,
          60 * 60_000);

  /** What a delivery over gRPC goes by in a group that has no policy. */
  static final Policy NONE =
      new Policy(
          DEFAULT.ackDeadlineMs,
          0,
          DEFAULT.backoffMs,
          DEFAULT.maxBackoffMs,
          Integer.MAX_VALUE,
          Integer.MAX_VALUE,
          false,
          DEFAULT.keyField,
          FieldFilter.ALL,
          0);

  /** Returns the wait that follows this many failures. */
  public long backoffAfter(int failures) {
    return Math.min((long) backoffMs << Math.min(failures - 1, Integer.SIZE - 1), maxBackoffMs);
  }

  public boolean isExhaustedBy(int failures) {
    return maxAttempts > 0 && failures >= maxAttempts;
  }

  public int memoryBytes() {
    return equals(DEFAULT) ? 0 : 112 + keyField.length() + filter.memoryBytes();
  }

  public void writeTo(ByteWriter out) {
    for (int number :
        new int[] {
          ackDeadlineMs, maxAttempts, backoffMs, maxBackoffMs, maxInFlight, maxHeld, ordered ? 1 : 0
        }) {
      out.writeVarint(number);
    }
    keyField.writeTo(out);
    filter.writeTo(out);
    out.writeVarint(consumerExpiryMs);
  }

  public static Policy readFrom(ByteReader in) {
    int any = Integer.MAX_VALUE;
    Policy policy =
        new Policy(
            in.readInt(any),
            in.readInt(any),
            in.readInt(any),
            in.readInt(any),
            in.readInt(any),
            in.readInt(any),
            in.readInt(1) == 1,
            Name.readFrom(in),
            FieldFilter.readFrom(in),
            in.readVarint());
    return policy.equals(DEFAULT) ? DEFAULT : policy;
  }
}
