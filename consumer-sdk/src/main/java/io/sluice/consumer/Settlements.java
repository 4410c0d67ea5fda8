package io.sluice.consumer;

import com.google.protobuf.MessageLite;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Checks;
import io.sluice.client.internal.Failures;
import io.sluice.client.internal.Futures;
import io.sluice.client.internal.Rpc;
import io.sluice.protocol.Limits;
import io.sluice.v1.AckRequest;
import io.sluice.v1.ExtendRequest;
import io.sluice.v1.NackRequest;
import io.sluice.v1.Receipt;
import io.sluice.v1.SettleResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends explicit acks, nacks and extensions. Those of one kind that are made before the channel's
 * thread gets to them share a call, so acking message by message costs little more than a batch.
 */
final class Settlements {
  /** The {@code millis} of a nack that leaves the delay to the broker. */
  static final int BACKOFF = -1;

  private static final int MAX_UNCONFIRMED_MESSAGES = 1 << 20;

  /** What the messages of one call have in common. */
  private record Kind(Rpc rpc, Source source, int millis) {}

  private static final class Call {
    final ReceiptList receipts = new ReceiptList();
    final CompletableFuture<@Nullable Void> finished = new CompletableFuture<>();

    /** Each caller's part of the outcomes, in order. */
    final List<Share> shares = new ArrayList<>();
  }

  private record Share(int messages, CompletableFuture<List<Outcome>> outcomes) {}

  private final Channel channel;
  private final Map<Kind, Call> gathering = new HashMap<>();
  private final Set<Call> unconfirmed = new HashSet<>();
  private int unconfirmedMessages;

  Settlements(Channel channel) {
    this.channel = channel;
  }

  /** {@code millis} is a nack's delay or an extension's deadline. */
  CompletableFuture<List<Outcome>> submit(Rpc rpc, List<Message> messages, int millis) {
    Checks.range("The number of messages", messages.size(), 0, Limits.MAX_BATCH_MESSAGES);
    if (messages.isEmpty()) {
      return CompletableFuture.completedFuture(List.of());
    }
    Source source = messages.get(0).source();
    for (Message message : messages) {
      if (!message.source().equals(source) || source.group().isEmpty()) {
        throw new IllegalArgumentException("The messages must all have come from one group.");
      }
    }
    return gather(new Kind(rpc, source, millis), messages);
  }

  private synchronized CompletableFuture<List<Outcome>> gather(Kind kind, List<Message> messages) {
    if (unconfirmedMessages + messages.size() > MAX_UNCONFIRMED_MESSAGES) {
      return CompletableFuture.failedFuture(
          new SluiceException(
              Reason.BUFFER_FULL,
              "The broker has yet to confirm %d acks or nacks.".formatted(unconfirmedMessages)));
    }
    Call call = gathering.get(kind);
    if (call == null || call.receipts.messages() + messages.size() > Limits.MAX_BATCH_MESSAGES) {
      Call started = new Call();
      if (!channel.execute(() -> send(kind, started))) {
        return CompletableFuture.failedFuture(Failures.closed(false));
      }
      gathering.put(kind, started);
      unconfirmed.add(started);
      call = started;
    }
    messages.forEach(call.receipts::add);
    unconfirmedMessages += messages.size();
    Share share = new Share(messages.size(), new CompletableFuture<>());
    call.shares.add(share);
    return share.outcomes();
  }

  private void send(Kind kind, Call call) {
    synchronized (this) {
      gathering.remove(kind, call);
    }
    int messages = call.receipts.messages();
    Futures.onDone(
        channel.call(
            kind.rpc(),
            request(kind, call.receipts.receipts()),
            reply -> Outcome.fromWire(SettleResponse.parseFrom(reply).getOutcomesList(), messages)),
        outcomes -> {
          int from = 0;
          for (Share share : call.shares) {
            share.outcomes().complete(outcomes.subList(from, from + share.messages()));
            from += share.messages();
          }
          finish(call);
        },
        failure -> {
          call.shares.forEach(share -> share.outcomes().completeExceptionally(failure));
          finish(call);
        });
  }

  private void finish(Call call) {
    synchronized (this) {
      unconfirmed.remove(call);
      unconfirmedMessages -= call.receipts.messages();
    }
    call.finished.complete(null);
  }

  /** Returns a future for the end of every call submitted so far. */
  synchronized CompletableFuture<Void> allFinished() {
    return CompletableFuture.allOf(
        unconfirmed.stream().map(call -> call.finished).toArray(CompletableFuture<?>[]::new));
  }

  private static MessageLite request(Kind kind, List<Receipt> receipts) {
    String topic = kind.source().topic();
    String group = kind.source().group();
    if (kind.rpc() == Rpc.ACK) {
      return AckRequest.newBuilder()
          .setTopic(topic)
          .setGroup(group)
          .addAllReceipts(receipts)
          .build();
    }
    if (kind.rpc() == Rpc.EXTEND) {
      return ExtendRequest.newBuilder()
          .setTopic(topic)
          .setGroup(group)
          .addAllReceipts(receipts)
          .setAckDeadlineMs(kind.millis())
          .build();
    }
    NackRequest.Builder nack =
        NackRequest.newBuilder().setTopic(topic).setGroup(group).addAllReceipts(receipts);
    return (kind.millis() == BACKOFF ? nack : nack.setDelayMs(kind.millis())).build();
  }
}
