package io.sluice.broker.delivery;

import io.sluice.broker.stream.Entry;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Finds lanes by the hash of their key. One that has emptied stays for a while, since most keys
 * come again, and is then used for another, so that a new key makes no garbage.
 */
final class LaneTable {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  /** Empty lanes stay until there are this many for each in use, within the bounds below. */
  private static final int EMPTY_PER_USED = 4;

  private static final int LEAST_EMPTY = 8;
  private static final int MOST_EMPTY = 32 << 10;

  private final long seed;
  private @Nullable Lane[] buckets = new Lane[4];
  private @Nullable Lane spare;
  private int made;
  private int inUse;

  /** The seed keeps a publisher from choosing keys that share a bucket. */
  LaneTable(long seed) {
    this.seed = mix(mix(seed));
  }

  /** Hashes the value of the entry's current field. */
  long hashOf(Entry entry) {
    byte[] bytes = entry.bytes();
    int at = entry.valueOffset();
    int end = at + entry.valueLength();
    long hash = seed + MIXER * entry.valueLength();
    for (; end - at > Long.BYTES; at += Long.BYTES) {
      hash = mix(hash ^ (long) LONGS.get(bytes, at));
    }
    return mix(mix(hash ^ lastWord(bytes, at, end)));
  }

  /** Reads up to eight bytes, at one go unless they are at the very start of the array. */
  private static long lastWord(byte[] bytes, int from, int end) {
    if (end >= Long.BYTES && end > from) {
      return (long) LONGS.get(bytes, end - Long.BYTES)
          >>> (Byte.SIZE * (Long.BYTES - (end - from)));
    }
    long word = 0;
    for (int at = end - 1; at >= from; at--) {
      word = (word << Byte.SIZE) | (bytes[at] & 0xFF);
    }
    return word;
  }

  private static long mix(long value) {
    return (value * MIXER) ^ Math.multiplyHigh(value, MIXER);
  }

  /** Returns the key's lane, which may be empty. */
  Lane laneOf(long hash) {
    Lane lane = buckets[bucketOf(hash)];
    while (lane != null && lane.hash != hash) {
      lane = lane.nextInTable;
    }
    return lane != null ? lane : add(hash);
  }

  private Lane add(long hash) {
    int keptEmpty =
        Math.max(
            inUse / EMPTY_PER_USED, Math.min(LEAST_EMPTY + EMPTY_PER_USED * inUse, MOST_EMPTY));
    // A sweep costs the whole table, so it must free a fair part of that.
    if (spare == null && made - inUse > keptEmpty) {
      relink(buckets.length);
    }
    if (spare == null && 2 * made >= buckets.length) {
      relink(2 * buckets.length);
    }
    Lane lane = spare;
    if (lane != null) {
      spare = lane.nextInTable;
    } else {
      lane = new Lane();
      made++;
    }
    lane.hash = hash;
    link(lane);
    return lane;
  }

  /** Notes that a lane has got its first message, or with -1 has lost its last. */
  void countInUse(int change) {
    inUse += change;
  }

  int inUse() {
    return inUse;
  }

  long memoryBytes() {
    return (long) made * Lane.MEMORY_BYTES + (long) buckets.length * Integer.BYTES;
  }

  /** Grows the table, or at the same size takes the empty lanes out. */
  private void relink(int size) {
    @Nullable Lane[] old = buckets;
    buckets = new Lane[size];
    for (Lane lane : old) {
      while (lane != null) {
        Lane next = lane.nextInTable;
        if (size > old.length || !lane.isEmpty()) {
          link(lane);
        } else {
          lane.nextInTable = spare;
          spare = lane;
        }
        lane = next;
      }
    }
  }

  private void link(Lane lane) {
    int bucket = bucketOf(lane.hash);
    lane.nextInTable = buckets[bucket];
    buckets[bucket] = lane;
  }

  private int bucketOf(long hash) {
    return (int) hash & (buckets.length - 1);
  }
}
