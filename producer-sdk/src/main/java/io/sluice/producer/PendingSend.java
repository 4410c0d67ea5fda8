package io.sluice.producer;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Messages that the broker confirms or refuses together. */
abstract sealed class PendingSend permits Batch, AtomicSend {
  /** What a message costs besides its bytes: its future, and a callback on that. */
  static final int MESSAGE_OVERHEAD_BYTES = 64;

  final long startNanos = System.nanoTime();
  final long deadlineNanos;

  /** Completes after the futures that the caller has. */
  final CompletableFuture<@Nullable Void> settled = new CompletableFuture<>();

  /** Set once a flush waits for it, and so will report its failure. */
  boolean flushed;

  PendingSend(long deadlineMs) {
    this.deadlineNanos = startNanos + TimeUnit.MILLISECONDS.toNanos(deadlineMs);
  }

  abstract int messages();

  /** Returns the encoded size of its messages. */
  abstract int messageBytes();

  /** Returns its share of the producer's buffer. */
  final long chargedBytes() {
    return charge(messages(), messageBytes());
  }

  static long charge(int messages, int messageBytes) {
    return messageBytes + (long) messages * MESSAGE_OVERHEAD_BYTES;
  }
}
