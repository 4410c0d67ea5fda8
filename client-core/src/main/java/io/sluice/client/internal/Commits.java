package io.sluice.client.internal;

import com.google.protobuf.ByteString;
import io.sluice.client.MessageId;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.SendResult;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.v1.AckRequest;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Acks and publishes atomically, from any thread. Commits under way together have no order.
 *
 * <p>Outputs carry a producer ID and sequence, by which a retry learns what the first attempt did.
 * The broker needs a producer's sequences in order, and calls can overtake each other, so an ID
 * serves one call at a time. IDs are reused, since the broker remembers each for 15 minutes.
 */
public final class Commits {
  private static final int MAX_PRODUCER_IDS = 256;
  private static final int MAX_WAITING = 10_000;

  /** Whoever has taken it from the pool may use it. */
  private static final class ProducerId {
    final ByteString bytes = Ids.newProducerId();
    long sequence;
  }

  private record Call(
      EncodedCommit commit, long deadlineNanos, CompletableFuture<List<SendResult>> result) {}

  private final Channel channel;
  private final ArrayDeque<ProducerId> idle = new ArrayDeque<>();
  private final ArrayDeque<Call> waiting = new ArrayDeque<>();
  private int producerIds;

  public Commits(Channel channel) {
    this.channel = channel;
    channel.onShutDown(this::failWaiting);
  }

  /**
   * Returns the outputs' IDs, in the order given. The outputs are copied before this returns, and
   * cancelling the future does not take the commit back.
   *
   * <p>{@code STALE_DELIVERY} has a known outcome, unless the commit has no outputs and was sent
   * again after a lost reply: its own first attempt may then be what ended the deliveries.
   */
  public CompletableFuture<List<MessageId>> commit(
      List<AckRequest> acks, List<OutgoingMessage> outputs) {
    CompletableFuture<List<MessageId>> ids = new CompletableFuture<>();
    try {
      Futures.onDone(
          commit(
              new EncodedCommit(acks, outputs),
              System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(channel.deadlineMs())),
          results -> ids.complete(results.stream().map(SendResult::id).toList()),
          ids::completeExceptionally);
    } catch (SluiceException refused) {
      ids.completeExceptionally(refused);
    }
    return ids;
  }

  /** The same, for a commit whose time has been running since before this call. */
  public CompletableFuture<List<SendResult>> commit(EncodedCommit commit, long deadlineNanos) {
    Call call = new Call(commit, deadlineNanos, new CompletableFuture<>());
    if (commit.outputCount() == 0) {
      send(call, commit.request(ByteString.EMPTY, 0), () -> {});
      return call.result();
    }
    try {
      ProducerId id = takeIdOrWait(call);
      if (id != null) {
        sendAs(id, call);
      }
    } catch (SluiceException refused) {
      call.result().completeExceptionally(refused);
    }
    return call.result();
  }

  private synchronized @Nullable ProducerId takeIdOrWait(Call call) {
    if (channel.isShutDown()) {
      throw Failures.closed(false);
    }
    if (!idle.isEmpty()) {
      return idle.removeLast();
    }
    if (producerIds < MAX_PRODUCER_IDS) {
      producerIds++;
      return new ProducerId();
    }
    if (waiting.size() >= MAX_WAITING) {
      throw new SluiceException(
          Reason.BUFFER_FULL,
          "The client has " + MAX_WAITING + " atomic calls waiting. Wait for some to complete.");
    }
    waiting.addLast(call);
    return null;
  }

  private void sendAs(ProducerId id, Call call) {
    send(call, call.commit().request(id.bytes, ++id.sequence), () -> passOn(id));
  }

  private void send(Call call, byte[] request, Runnable onEnd) {
    long leftMs = TimeUnit.NANOSECONDS.toMillis(call.deadlineNanos() - System.nanoTime() + 999_999);
    Futures.onDone(
        leftMs > 0
            ? channel.call(Rpc.COMMIT, request, call.commit()::results, leftMs)
            : CompletableFuture.<List<SendResult>>failedFuture(
                Failures.timedOut(channel.deadlineMs(), false, null)),
        results -> {
          onEnd.run();
          call.result().complete(results);
        },
        failure -> {
          onEnd.run();
          call.result().completeExceptionally(clarified(call, failure));
        });
  }

  /** Had an earlier attempt stored the outputs, the answer would be their IDs and not "stale". */
  private static Throwable clarified(Call call, Throwable failure) {
    return failure instanceof SluiceException refusal
            && refusal.reason() == Reason.STALE_DELIVERY
            && call.commit().outputCount() > 0
        ? new SluiceException(refusal.reason(), false, refusal.getMessage(), null)
        : failure;
  }

  private void passOn(ProducerId id) {
    Call next;
    synchronized (this) {
      next = waiting.pollFirst();
      if (next == null) {
        idle.addLast(id);
        return;
      }
    }
    // As a new task, since a long line of calls that fail at once would overflow the stack.
    if (!channel.execute(() -> sendAs(id, next))) {
      next.result().completeExceptionally(Failures.closed(false));
    }
  }

  private void failWaiting() {
    List<Call> calls;
    synchronized (this) {
      calls = List.copyOf(waiting);
      waiting.clear();
    }
    calls.forEach(call -> call.result().completeExceptionally(Failures.closed(false)));
  }
}
