package io.sluice.bench;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Makes and recognises payloads: a sequence number, then random bytes that the number selects. */
final class PayloadPool {
  static final int SEQUENCE_BYTES = Integer.BYTES;

  /** A prime, so that the slices of later laps start at different bytes. */
  private static final int POOL_BYTES = 4_194_301;

  private static final long SEED = 0x51_01CE;
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private final int valueBytes;
  private final int sliceBytes;
  private final byte[] pool;

  PayloadPool(int valueBytes) {
    this.valueBytes = valueBytes;
    sliceBytes = valueBytes - SEQUENCE_BYTES;
    pool = new byte[POOL_BYTES + sliceBytes];
    new SplittableRandom(SEED).nextBytes(pool);
  }

  int valueBytes() {
    return valueBytes;
  }

  /** Returns a new array, since an asynchronous client may keep it. */
  byte[] payload(int sequence) {
    byte[] value = new byte[valueBytes];
    INT.set(value, 0, sequence);
    System.arraycopy(pool, sliceStart(sequence), value, SEQUENCE_BYTES, sliceBytes);
    return value;
  }

  static int sequenceOf(byte[] value) {
    return (int) INT.get(value, 0);
  }

  boolean hasContentOf(int sequence, byte[] value) {
    int start = sliceStart(sequence);
    return Arrays.equals(value, SEQUENCE_BYTES, value.length, pool, start, start + sliceBytes);
  }

  /** Neighbours take adjacent slices, so no batch smaller than the pool repeats any bytes. */
  private int sliceStart(int sequence) {
    return (int) ((long) sequence * sliceBytes % POOL_BYTES);
  }
}
