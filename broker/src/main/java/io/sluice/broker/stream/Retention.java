package io.sluice.broker.stream;

import static io.sluice.broker.bytes.MalformedBytes.require;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;

/**
 * What a stream keeps. A limit of 0 is none, and an entry is due once it is beyond any of them.
 *
 * @param maxAgeMs by the milliseconds of an entry's ID
 * @param maxBytes the packed size of the newest entries that stay, rounded up to a node or a block
 * @param maxCount how many of the newest entries stay
 * @param whenAcked an entry is also due once there are groups, and each has acked it
 * @param discardUnacked an entry beyond a limit goes even if a group has not acked it
 * @param compact an entry also goes once it is acked, and a later one has its key
 */
public record Retention(
    long maxAgeMs,
    long maxBytes,
    long maxCount,
    boolean whenAcked,
    boolean discardUnacked,
    boolean compact) {
  public static final Retention KEEP_ALL = new Retention(0, 0, 0, false, false, false);

  private static final int WHEN_ACKED = 1;
  private static final int DISCARD_UNACKED = 2;
  private static final int COMPACT = 4;

  public Retention {
    if (maxAgeMs < 0 || maxBytes < 0 || maxCount < 0) {
      throw new IllegalArgumentException("A retention limit is negative");
    }
  }

  /** Makes one that does not compact. */
  public Retention(
      long maxAgeMs, long maxBytes, long maxCount, boolean whenAcked, boolean discardUnacked) {
    this(maxAgeMs, maxBytes, maxCount, whenAcked, discardUnacked, false);
  }

  public boolean hasLimit() {
    return maxAgeMs > 0 || maxBytes > 0 || maxCount > 0;
  }

  public void writeTo(ByteWriter out) {
    out.writeVarint(maxAgeMs);
    out.writeVarint(maxBytes);
    out.writeVarint(maxCount);
    out.writeVarint(
        (whenAcked ? WHEN_ACKED : 0)
            | (discardUnacked ? DISCARD_UNACKED : 0)
            | (compact ? COMPACT : 0));
  }

  public static Retention readFrom(ByteReader in) {
    long maxAgeMs = readLimit(in);
    long maxBytes = readLimit(in);
    long maxCount = readLimit(in);
    int flags = in.readInt(WHEN_ACKED | DISCARD_UNACKED | COMPACT);
    return new Retention(
        maxAgeMs,
        maxBytes,
        maxCount,
        (flags & WHEN_ACKED) != 0,
        (flags & DISCARD_UNACKED) != 0,
        (flags & COMPACT) != 0);
  }

  private static long readLimit(ByteReader in) {
    long limit = in.readVarint();
    require(limit >= 0, "a retention limit is out of range");
    return limit;
  }
}
