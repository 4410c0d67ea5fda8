package io.sluice.producer;

import io.sluice.client.OutgoingMessage;
import io.sluice.client.SendResult;
import io.sluice.client.SluiceException;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Commits;
import io.sluice.client.internal.EncodedCommit;
import io.sluice.client.internal.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Commits each {@link AtomicSend} when its turn comes. */
final class AtomicSender {
  private final Channel channel;
  private final Commits commits;
  private final Accumulator accumulator;
  private final Outcomes outcomes;

  AtomicSender(Channel channel, Accumulator accumulator, Outcomes outcomes) {
    this.channel = channel;
    this.commits = new Commits(channel);
    this.accumulator = accumulator;
    this.outcomes = outcomes;
    // Starting them on a channel that is shut down fails them at once.
    channel.onShutDown(
        () -> {
          accumulator.close();
          accumulator.atomicSends().forEach(this::start);
        });
  }

  /** Takes messages on any thread. Throws a {@link SluiceException} if it cannot. */
  CompletableFuture<List<SendResult>> send(List<OutgoingMessage> messages) {
    AtomicSend send = accumulator.add(new EncodedCommit(List.of(), messages));
    Futures.always(send.turn, () -> channel.execute(() -> start(send)));
    return send.result;
  }

  private void start(AtomicSend send) {
    if (!send.started) {
      send.started = true;
      Futures.onDone(
          commits.commit(send.commit, send.deadlineNanos),
          results -> confirm(send, results),
          cause -> fail(send, (SluiceException) cause));
    }
  }

  private void confirm(AtomicSend send, List<SendResult> results) {
    accumulator.answered(send);
    outcomes.confirmed(send, results.stream().filter(SendResult::duplicate).count());
    send.result.complete(results);
    send.settled.complete(null);
    accumulator.settled(send, null);
  }

  private void fail(AtomicSend send, SluiceException failure) {
    accumulator.answered(send);
    outcomes.failed(send, failure);
    send.result.completeExceptionally(failure);
    send.settled.completeExceptionally(failure);
    accumulator.settled(send, failure);
  }
}
