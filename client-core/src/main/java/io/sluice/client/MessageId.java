package io.sluice.client;

/**
 * Names a message within its topic. IDs rise within a partition.
 *
 * @param ms the broker's clock when it stored the message, in Unix milliseconds; unsigned
 * @param seq orders the messages that share {@code ms}; unsigned
 */
public record MessageId(int partition, long ms, long seq) implements Comparable<MessageId> {
  /** Below every message. */
  public static final MessageId START = new MessageId(0, 0, 0);

  /**
   * Reads the {@code ms-seq} form that {@link #toString} and Redis clients show, in partition 0.
   */
  public static MessageId parse(String text) {
    if (!text.matches("[0-9]{1,20}-[0-9]{1,20}")) {
      throw new IllegalArgumentException("'" + text + "' is not an ID such as 1700000000000-0.");
    }
    int dash = text.indexOf('-');
    return new MessageId(
        0,
        Long.parseUnsignedLong(text.substring(0, dash)),
        Long.parseUnsignedLong(text.substring(dash + 1)));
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

  @Override
  public String toString() {
    return Long.toUnsignedString(ms) + "-" + Long.toUnsignedString(seq);
  }
}
