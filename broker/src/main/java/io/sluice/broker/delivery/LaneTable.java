package io.sluice.broker.delivery;

import io.sluice.broker.stream.Entry;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds lanes by the hash of their key. Lanes are used again, so a new key makes no garbage. */
final class LaneTable {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  private final long seed;
  private @Nullable Lane[] buckets = new Lane[4];
  private @Nullable Lane spare;
  private int made;
  private int inUse;

  /** The seed keeps a publisher from choosing keys that share a bucket. */
  LaneTable(long seed) {
    this.seed = mix(seed);
  }

  /** Hashes the value of the entry's current field. */
  long hashOf(Entry entry) {
    byte[] bytes = entry.bytes();
    int at = entry.valueOffset();
    int end = at + entry.valueLength();
    long hash = mix(seed + entry.valueLength());
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      hash = mix(hash ^ (long) LONGS.get(bytes, at));
    }
    long rest = 0;
    for (; at < end; at++) {
      rest = (rest << Byte.SIZE) | (bytes[at] & 0xFF);
    }
    return mix(hash ^ rest);
  }

  private static long mix(long value) {
    long mixed = (value ^ (value >>> 32)) * MIXER;
    mixed = (mixed ^ (mixed >>> 29)) * MIXER;
    return mixed ^ (mixed >>> 32);
  }

  @Nullable Lane find(long hash) {
    Lane lane = buckets[bucketOf(hash)];
    while (lane != null && lane.hash != hash) {
      lane = lane.nextInTable;
    }
    return lane;
  }

  /** Returns an empty lane for a key that has none. */
  Lane add(long hash) {
    Lane lane = spare;
    if (lane != null) {
      spare = lane.nextInTable;
    } else {
      lane = new Lane();
      if (2 * ++made > buckets.length) {
        grow();
      }
    }
    inUse++;
    lane.hash = hash;
    lane.head = Slots.NONE;
    lane.front = Slots.NONE;
    lane.readySlot = Slots.NONE;
    link(lane);
    return lane;
  }

  void remove(Lane lane) {
    int bucket = bucketOf(lane.hash);
    Lane before = null;
    for (Lane each = buckets[bucket];
        each != lane;
        each = Objects.requireNonNull(each).nextInTable) {
      before = each;
    }
    if (before == null) {
      buckets[bucket] = lane.nextInTable;
    } else {
      before.nextInTable = lane.nextInTable;
    }
    inUse--;
    lane.nextInTable = spare;
    spare = lane;
  }

  int count() {
    return inUse;
  }

  long memoryBytes() {
    return (long) made * Lane.MEMORY_BYTES + (long) buckets.length * Integer.BYTES;
  }

  private void grow() {
    @Nullable Lane[] old = buckets;
    buckets = new Lane[2 * old.length];
    for (Lane lane : old) {
      while (lane != null) {
        Lane next = lane.nextInTable;
        link(lane);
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
