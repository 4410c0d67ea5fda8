package io.sluice.consumer;

import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.client.SluiceException;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.ReconnectingStream;
import io.sluice.client.internal.Rpc;
import io.sluice.consumer.ConsumerMetrics.Count;
import io.sluice.protocol.Limits;
import io.sluice.protocol.Payloads;
import io.sluice.v1.Policy;
import io.sluice.v1.SettleResponse;
import io.sluice.v1.SubscribeResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's side of the {@code Subscribe} stream. Confined to the channel's thread.
 *
 * <p>Whenever it is in doubt which prefetched messages are still its own, it {@linkplain
 * #startAfresh starts afresh}. That is rare, and costs the messages no attempt.
 */
final class Conversation implements ReconnectingStream.Listener {
  /** A shorter deadline could pass between any two extensions. */
  static final int MIN_ACK_DEADLINE_MS = 100;

  interface Listener {
    void onReply();

    /** Asks for a {@link #report}, with which credit goes out too. */
    void onResultsWanted();

    void onLost(SluiceException loss);
  }

  /** A request that awaits its answer. Only an extension has a round. */
  private record Sent(Settlement settlement, Extensions.@Nullable Round round) {}

  private final Channel channel;
  private final String seat;
  private final SubscriptionSettings settings;
  private final Lineup lineup;
  private final Lease lease;
  private final Tally tally;
  private final Listener listener;
  private final PrefetchWindow window;
  private final Extensions extensions;
  private final ReconnectingStream stream;
  private final ArrayDeque<Sent> unanswered = new ArrayDeque<>();

  private Channel.Timer renewal = Channel.Timer.NONE;
  private @Nullable Policy terms;
  private int openedDeadlineMs;
  private long lastReplyNanos = System.nanoTime();

  /** While any of these is unanswered, messages may come that were sent on the old credit. */
  private int creditResets;

  private boolean takesMore = true;

  Conversation(
      Channel channel,
      String seat,
      SubscriptionSettings settings,
      Lineup lineup,
      Tally tally,
      Listener listener) {
    this.channel = channel;
    this.seat = seat;
    this.settings = settings;
    this.lineup = lineup;
    this.lease = lineup.lease;
    this.tally = tally;
    this.listener = listener;
    this.window = new PrefetchWindow(settings.shape(), settings.maxPrefetch());
    this.extensions = new Extensions(lineup, settings.maxExtensionNanos());
    this.stream = new ReconnectingStream(channel, Rpc.SUBSCRIBE, this);
    this.openedDeadlineMs = settings.ackDeadlineMs();
  }

  void start() {
    stream.start();
  }

  /** Sends again the results that were not confirmed. Credit waits for the group's policy. */
  @Override
  public void onOpen() {
    ReceiptList acks = ReceiptList.inAnyOrder();
    List<Rejection> rejections = new ArrayList<>();
    for (Sent lost : unanswered) {
      acks.addAll(lost.settlement().acks);
      rejections.addAll(lost.settlement().rejections);
    }
    unanswered.clear();
    creditResets = 0;
    terms = null;
    window.restart();
    List<Settlement> resent = Settlement.of(acks, rejections);
    resent
        .get(0)
        .answered()
        .request
        .setResetCredit(true)
        .getOpenBuilder()
        .setTopic(settings.source().topic())
        .setGroup(settings.source().group())
        .setConsumer(seat)
        .setAckDeadlineMs(openedDeadlineMs);
    lease.requested(System.nanoTime());
    send(resent.get(0), Extensions.Round.EMPTY);
    resent.stream().skip(1).forEach(settlement -> send(settlement, null));
  }

  @Override
  public void onReply(ByteBuffer reply) throws IOException {
    lastReplyNanos += Math.max(1, System.nanoTime() - lastReplyNanos);
    DecodedReply decoded =
        DecodedReply.decode(reply, new Arrival(settings.source(), lastReplyNanos));
    SubscribeResponse response = SubscribeResponse.parseFrom(decoded.otherFields());
    boolean wanted = wantsMessages();
    if (response.hasPolicy() && !adopt(response.getPolicy())) {
      return;
    }
    if (!decoded.messages().isEmpty()) {
      accept(decoded, response.getChargedBytes());
    }
    if (response.hasSettled()) {
      confirm(response.getSettled());
    }
    if (!wanted && wantsMessages()) {
      listener.onResultsWanted();
    }
    listener.onReply();
  }

  @Override
  public void onLost(SluiceException loss) {
    // The broker gives these to other consumers now, or to this one when it is back.
    lineup.recall();
    renewal.cancel();
    listener.onLost(loss);
  }

  @Override
  public boolean expectsReply() {
    return true;
  }

  /** Returns false if the stream had to be given up for another. */
  private boolean adopt(Policy policy) {
    int groupMs =
        policy.getAckDeadlineMs() > 0 ? policy.getAckDeadlineMs() : Limits.DEFAULT_ACK_DEADLINE_MS;
    int ownMs =
        settings.ackDeadlineMs() == 0 && groupMs < MIN_ACK_DEADLINE_MS
            ? MIN_ACK_DEADLINE_MS
            : settings.ackDeadlineMs();
    if (ownMs != openedDeadlineMs) {
      openedDeadlineMs = ownMs;
      stream.restart("the subscription needs another ack deadline");
      return false;
    }
    Policy next =
        Policy.newBuilder()
            .setAckDeadlineMs(ownMs > 0 ? ownMs : groupMs)
            .setOrdered(policy.getOrdered())
            .setKeyField(policy.getKeyField())
            .build();
    if (!next.equals(terms)) {
      if (terms != null) {
        startAfresh();
      }
      terms = next;
      lineup.orderBy(Ordering.of(next));
      lease.setDeadlineMs(next.getAckDeadlineMs());
      renewWhenDue();
    }
    return true;
  }

  private void accept(DecodedReply reply, int chargedBytes) {
    List<Message> messages = reply.messages();
    tally.add(Count.RECEIVED, messages.size());
    if (wantsMessages()) {
      window.arrived(messages.size(), chargedBytes);
      lease.messagesArrived();
      lineup.add(messages, reply.messageBytes());
    } else {
      ReceiptList unwanted = ReceiptList.inAnyOrder();
      messages.forEach(unwanted::add);
      release(unwanted);
    }
  }

  private void confirm(SettleResponse answer) throws InvalidProtocolBufferException {
    Sent sent = unanswered.peekFirst();
    if (sent == null) {
      throw new InvalidProtocolBufferException("The reply matches no request.");
    }
    Settlement settlement = sent.settlement();
    BitSet lost = settlement.lostIn(answer);
    unanswered.removeFirst();
    int acks = settlement.acks.messages();
    tally.add(Count.ACKED, acks - lost.get(0, acks).cardinality());
    // Later messages of a lost one's key are lost too. During a reset there are none here.
    if (!lost.isEmpty() && creditResets == 0) {
      startAfresh();
    }
    if (settlement.request.getResetCredit()) {
      creditResets--;
    }
    settlement.rejections.forEach(rejection -> lineup.confirm(rejection, lastReplyNanos));
    if (sent.round() != null) {
      extensions.foundStale(sent.round(), lost);
      lease.renewed();
      lineup.wake();
      renewWhenDue();
    }
  }

  private void renewWhenDue() {
    renewal.cancel();
    if (lease.isRenewing() || terms == null || !stream.isOpen()) {
      return;
    }
    long nowNanos = System.nanoTime();
    long waitMs = lease.millisUntilDue(nowNanos);
    if (waitMs > 0) {
      renewal = channel.schedule(waitMs, this::renewWhenDue);
    } else {
      Extensions.Round round = extensions.nextRound(nowNanos);
      lease.requested(nowNanos);
      send(Settlement.extending(round), round);
    }
  }

  /** Sends results, and the credit that they make room for. */
  void report(Results results) {
    List<Settlement> parts = Settlement.of(results.acks, results.rejections);
    if (wantsMessages()) {
      window.grant(parts.get(parts.size() - 1).request, results, lineup.load());
    }
    parts.forEach(part -> send(part, null));
  }

  /** Gives back all that has not started, and all that is on its way. */
  void startAfresh() {
    window.dropCredit();
    release(lineup.recall());
  }

  void takeNoMore() {
    takesMore = false;
    startAfresh();
  }

  boolean hasUnconfirmedResults() {
    return unanswered.stream().anyMatch(sent -> sent.settlement().hasResults());
  }

  /** Ends the stream in good order, and then runs the callback. */
  void finish(Runnable whenFinished) {
    stream.finish(whenFinished);
  }

  void stop() {
    stream.stop();
    renewal.cancel();
  }

  private boolean wantsMessages() {
    return takesMore && stream.isOpen() && terms != null && creditResets == 0;
  }

  private void release(ReceiptList unstarted) {
    if (stream.isOpen()) {
      send(Settlement.releasing(unstarted), null);
    }
  }

  private void send(Settlement settlement, Extensions.@Nullable Round round) {
    if (settlement.hasReceipts()) {
      unanswered.addLast(new Sent(settlement, round));
    }
    if (settlement.request.getResetCredit()) {
      creditResets++;
    }
    byte[] bytes = settlement.request.build().toByteArray();
    if (bytes.length > 0) {
      stream.write(Payloads.wrap(bytes, 0, bytes.length));
    }
  }
}
