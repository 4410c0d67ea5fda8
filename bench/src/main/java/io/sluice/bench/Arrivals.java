package io.sluice.bench;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Checks that each message of a round arrives intact and exactly once. Safe for any thread.
 *
 * <p>Faults are kept rather than thrown, since a client may answer an exception with a redelivery.
 */
final class Arrivals {
  private static final VarHandle WORDS = MethodHandles.arrayElementVarHandle(long[].class);

  private final PayloadPool payloads;
  private final int messages;
  private final long[] seenBits;
  private final AtomicReference<@Nullable String> firstFault = new AtomicReference<>();

  Arrivals(PayloadPool payloads, int messages) {
    this.payloads = payloads;
    this.messages = messages;
    seenBits = new long[messages / Long.SIZE + 1];
  }

  void record(byte[] value) {
    record(value, 0, value.length);
  }

  void record(byte[] bytes, int offset, int length) {
    if (length != payloads.valueBytes()) {
      fail(
          "A message arrived with %d bytes instead of %d."
              .formatted(length, payloads.valueBytes()));
      return;
    }
    int sequence = PayloadPool.sequenceOf(bytes, offset);
    if (sequence < 0 || sequence >= messages) {
      fail("Message %d arrived but was never sent.".formatted(sequence));
    } else if (!payloads.hasContentOf(sequence, bytes, offset)) {
      fail("Message %d arrived with the wrong content.".formatted(sequence));
    } else if (!markSeen(sequence)) {
      fail("Message %d arrived twice.".formatted(sequence));
    }
  }

  /** Fails the round because of an error on one of the client's threads. */
  void fail(Throwable cause) {
    fail("The client failed: " + BenchFailure.describe(cause));
  }

  private void fail(String fault) {
    firstFault.compareAndSet(null, fault);
  }

  void requireNoFault() {
    String fault = firstFault.get();
    if (fault != null) {
      throw new BenchFailure(fault);
    }
  }

  void requireComplete() {
    requireNoFault();
    BitSet seen = BitSet.valueOf(seenBits);
    int lost = messages - seen.cardinality();
    if (lost > 0) {
      throw new BenchFailure(
          "%d of %d messages never arrived; the first is %d."
              .formatted(lost, messages, seen.nextClearBit(0)));
    }
  }

  private boolean markSeen(int sequence) {
    long bit = 1L << (sequence % Long.SIZE);
    return ((long) WORDS.getAndBitwiseOr(seenBits, sequence / Long.SIZE, bit) & bit) == 0;
  }
}
