package io.sluice.producer;

import io.sluice.client.SendResult;
import io.sluice.client.internal.EncodedCommit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Messages that are stored together or not at all. They travel in a call of their own, so to keep
 * each topic's order they leave once the earlier sends to their topics have ended, and later ones
 * wait for them.
 */
final class AtomicSend extends PendingSend {
  final EncodedCommit commit;
  final CompletableFuture<List<SendResult>> result = new CompletableFuture<>();

  /** Completes, either way, when the sends before it have ended. */
  final CompletableFuture<Void> turn;

  /** The batches that wait for it. Guarded by the accumulator's lock. */
  final List<Batch> followers = new ArrayList<>();

  /** Confined to the channel's thread. */
  boolean started;

  AtomicSend(EncodedCommit commit, long deadlineMs, List<PendingSend> before) {
    super(deadlineMs);
    this.commit = commit;
    this.turn =
        CompletableFuture.allOf(
            before.stream().map(send -> send.settled).toArray(CompletableFuture<?>[]::new));
  }

  @Override
  int messages() {
    return commit.outputCount();
  }

  @Override
  int messageBytes() {
    return commit.outputBytes();
  }
}
