package io.sluice.consumer;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What messages are kept in order by. It is comparable so that colliding hashes stay cheap. */
final class Key implements Comparable<Key> {
  private final int partition;
  private final byte[] bytes;
  private final int hash;

  Key(int partition, byte[] bytes) {
    this.partition = partition;
    this.bytes = bytes;
    this.hash = 31 * Arrays.hashCode(bytes) + partition;
  }

  /** A key can move when partitions are added, while a handler is still at work on it. */
  Key inAnyPartition() {
    return partition == 0 ? this : new Key(0, bytes);
  }

  @Override
  public int compareTo(Key other) {
    return partition == other.partition
        ? Arrays.compare(bytes, other.bytes)
        : Integer.compare(partition, other.partition);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key key && compareTo(key) == 0;
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
