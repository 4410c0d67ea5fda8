package io.sluice.client;

import io.sluice.client.internal.Checks;
import io.sluice.protocol.Limits;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names a message within its topic. IDs rise within a partition.
 *
 * @param ms the broker's clock when it stored the message, in Unix milliseconds; unsigned
 * @param seq orders the messages that share {@code ms}; unsigned
 */
public record MessageId(int partition, long ms, long seq) implements Comparable<MessageId> {
  /** Below every message. */
  public static final MessageId START = new MessageId(0, 0, 0);

  private static final Pattern TEXT =
      Pattern.compile("(?:([0-9]{1,4}):)?([0-9]{1,20})-([0-9]{1,20})");

  /** Reads what {@link #toString} writes. */
  public static MessageId parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not an ID such as 1700000000000-0, or 3:1700000000000-0 in partition 3.");
    }
    int partition = parts.group(1) == null ? 0 : Integer.parseInt(parts.group(1));
    return new MessageId(
        Checks.range("An ID's partition", partition, 0, Limits.MAX_PARTITIONS - 1),
        Long.parseUnsignedLong(parts.group(2)),
        Long.parseUnsignedLong(parts.group(3)));
  }

  @Override
  public int compareTo(MessageId other) {
    if (partition != other.partition) {
      return Integer.compare(partition, other.partition);
    }
    return ms == other.ms
        ? Long.compareUnsigned(seq, other.seq)
        : Long.compareUnsigned(ms, other.ms);
  }

  /** Returns {@code ms-seq} as Redis clients show it, after {@code partition:} unless that is 0. */
  @Override
  public String toString() {
    return (partition == 0 ? "" : partition + ":")
        + Long.toUnsignedString(ms)
        + "-"
        + Long.toUnsignedString(seq);
  }
}
