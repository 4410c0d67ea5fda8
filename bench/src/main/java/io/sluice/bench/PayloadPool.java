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
    write(sequence, value, 0);
    return value;
  }

  void write(int sequence, byte[] target, int offset) {
    INT.set(target, offset, sequence);
    System.arraycopy(pool, sliceStart(sequence), target, offset + SEQUENCE_BYTES, sliceBytes);
  }

  static int sequenceOf(byte[] bytes, int offset) {
    return (int) INT.get(bytes, offset);
  }

  boolean hasContentOf(int sequence, byte[] bytes, int offset) {
    int start = sliceStart(sequence);
    return Arrays.equals(
        bytes, offset + SEQUENCE_BYTES, offset + valueBytes, pool, start, start + sliceBytes);
  }

  /** Fails the run unless the value is this payload. */
  void require(int sequence, byte[] value) {
    if (value.length == valueBytes && sequenceOf(value, 0) != sequence) {
      throw new BenchFailure(
          "Message %d came in the place of %d.".formatted(sequenceOf(value, 0), sequence));
    }
    if (value.length != valueBytes || !hasContentOf(sequence, value, 0)) {
      throw new BenchFailure("Message %d has the wrong content.".formatted(sequence));
    }
  }

  /** Neighbours take adjacent slices, so no batch smaller than the pool repeats any bytes. */
  private int sliceStart(int sequence) {
    return (int) ((long) sequence * sliceBytes % POOL_BYTES);
  }
}
