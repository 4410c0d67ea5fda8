package io.sluice.consumer;

import com.google.protobuf.MessageLite;
import io.sluice.client.MessageId;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Checks;
import io.sluice.client.internal.Commits;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends explicit acks, nacks, extensions and commits. Of the first three, those of one kind that
 * are made before the channel's thread gets to them share a call, so acking message by message
 * costs little more than a batch.
 */
@SuppressWarnings("CollectionUndefinedEquality") // Futures are told apart by identity.
final class Settlements {
  private static final int MAX_UNCONFIRMED_MESSAGES = 1 << 20;

  /** What the messages of one call have in common: the request, but for its receipts. */
  private record Kind(Rpc rpc, MessageLite request) {}

  private static final class Call {
    final ReceiptList receipts = ReceiptList.inOrder();
    final CompletableFuture<@Nullable Void> finished = new CompletableFuture<>();

    /** Each caller's part of the outcomes, in order. */
    final List<Share> shares = new ArrayList<>();
  }

  private record Share(int messages, CompletableFuture<List<Outcome>> outcomes) {}

  private final Channel channel;
  private final Commits commits;
  private final Map<Kind, Call> gathering = new HashMap<>();
  private final Set<CompletableFuture<?>> unconfirmed = new HashSet<>();
  private int unconfirmedMessages;

  Settlements(Channel channel) {
    this.channel = channel;
    this.commits = new Commits(channel);
  }

  CompletableFuture<List<Outcome>> ack(List<Message> messages) {
    return submit(Rpc.ACK, messages, source -> ackRequest(source).build());
  }

  CompletableFuture<List<Outcome>> nack(List<Message> messages, Nack nack) {
    var wire = nack.toWire();
    NackRequest.Builder request =
        NackRequest.newBuilder().setKind(wire.getKind()).setError(wire.getError());
    if (wire.hasDelayMs()) {
      request.setDelayMs(wire.getDelayMs());
    }
    return submit(
        Rpc.NACK,
        messages,
        source -> request.setTopic(source.topic()).setGroup(source.group()).build());
  }

  CompletableFuture<List<Outcome>> extend(List<Message> messages, int ackDeadlineMs) {
    ExtendRequest.Builder request = ExtendRequest.newBuilder().setAckDeadlineMs(ackDeadlineMs);
    return submit(
        Rpc.EXTEND,
        messages,
        source -> request.setTopic(source.topic()).setGroup(source.group()).build());
  }

  CompletableFuture<List<MessageId>> commit(List<Message> inputs, List<OutgoingMessage> outputs) {
    Checks.range("The number of inputs", inputs.size(), 1, Limits.MAX_BATCH_MESSAGES);
    Map<Source, ReceiptList> groups = new LinkedHashMap<>();
    for (Message input : inputs) {
      groups.computeIfAbsent(groupOf(input), source -> ReceiptList.inAnyOrder()).add(input);
    }
    List<AckRequest> acks = new ArrayList<>();
    groups.forEach(
        (source, list) -> acks.add(ackRequest(source).addAllReceipts(list.receipts()).build()));
    CompletableFuture<List<MessageId>> ids =
        commits.commit(acks, TraceHeaders.passOn(inputs.get(0), outputs));
    synchronized (this) {
      unconfirmed.add(ids);
    }
    // The caller gets a future of its own, since closing must wait even if that is cancelled.
    CompletableFuture<List<MessageId>> result = new CompletableFuture<>();
    Futures.onDone(ids, result::complete, result::completeExceptionally);
    Futures.always(ids, () -> forget(ids));
    return result;
  }

  private synchronized void forget(CompletableFuture<?> commit) {
    unconfirmed.remove(commit);
  }

  private CompletableFuture<List<Outcome>> submit(
      Rpc rpc, List<Message> messages, Function<Source, MessageLite> request) {
    Checks.range("The number of messages", messages.size(), 0, Limits.MAX_BATCH_MESSAGES);
    if (messages.isEmpty()) {
      return CompletableFuture.completedFuture(List.of());
    }
    Source source = groupOf(messages.get(0));
    for (Message message : messages) {
      if (!message.source().equals(source)) {
        throw new IllegalArgumentException("The messages must all have come from one group.");
      }
    }
    return gather(new Kind(rpc, request.apply(source)), messages);
  }

  private static Source groupOf(Message message) {
    if (message.source().group().isEmpty()) {
      throw new IllegalArgumentException("A message that was read outside any group needs no ack.");
    }
    return message.source();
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
      unconfirmed.add(started.finished);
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
      unconfirmed.remove(call.finished);
      unconfirmedMessages -= call.receipts.messages();
    }
    call.finished.complete(null);
  }

  /** Returns a future for the end of every call submitted so far. */
  synchronized CompletableFuture<Void> allFinished() {
    return CompletableFuture.allOf(unconfirmed.toArray(CompletableFuture<?>[]::new));
  }

  private static AckRequest.Builder ackRequest(Source source) {
    return AckRequest.newBuilder().setTopic(source.topic()).setGroup(source.group());
  }

  private static MessageLite request(Kind kind, List<Receipt> receipts) {
    if (kind.request() instanceof AckRequest ack) {
      return ack.toBuilder().addAllReceipts(receipts).build();
    }
    if (kind.request() instanceof NackRequest nack) {
      return nack.toBuilder().addAllReceipts(receipts).build();
    }
    return ((ExtendRequest) kind.request()).toBuilder().addAllReceipts(receipts).build();
  }
}
