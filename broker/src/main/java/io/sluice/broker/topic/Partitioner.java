package io.sluice.broker.topic;

/** Chooses a key's partition as Kafka's producer does, by the 32-bit MurmurHash2. */
final class Partitioner {
  private static final int SEED = 0x9747b28c;
  private static final int MULTIPLIER = 0x5bd1e995;

  private Partitioner() {}

  static int partitionOf(byte[] key, int offset, int length, int partitions) {
    return (hash(key, offset, length) & Integer.MAX_VALUE) % partitions;
  }

  private static int hash(byte[] key, int offset, int length) {
    int hash = SEED ^ length;
    int end = offset + length;
    int at = offset;
    for (; end - at >= Integer.BYTES; at += Integer.BYTES) {
      int word = littleEndian(key, at, Integer.BYTES) * MULTIPLIER;
      hash = (hash * MULTIPLIER) ^ ((word ^ (word >>> 24)) * MULTIPLIER);
    }
    if (at < end) {
      hash = (hash ^ littleEndian(key, at, end - at)) * MULTIPLIER;
    }
    hash = (hash ^ (hash >>> 13)) * MULTIPLIER;
    return hash ^ (hash >>> 15);
  }

  private static int littleEndian(byte[] bytes, int offset, int count) {
    int value = 0;
    for (int i = 0; i < count; i++) {
      value |= (bytes[offset + i] & 0xFF) << (Byte.SIZE * i);
    }
    return value;
  }
}
