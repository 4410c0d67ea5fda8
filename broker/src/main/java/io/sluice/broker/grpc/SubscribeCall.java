package io.sluice.broker.grpc;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Loop;
import io.sluice.broker.grpc.Subscriber.Seat;
import io.sluice.broker.stream.Group;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.Deliveries;
import io.sluice.broker.topic.ErrorCode;
import io.sluice.broker.topic.Settlement;
import io.sluice.protocol.Limits;
import io.sluice.v1.SubscribeRequest;
import io.sluice.v1.SubscribeResponse;
import io.sluice.v1.Subscription;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Subscribe: opening, the client's acks and credit, heartbeats and the end. */
final class SubscribeCall implements Call.Handler {
  private final Engine engine;
  private final Call call;
  private final MessageEncoder encoder;
  private final Map<Seat, Call> seats;
  private @Nullable Subscriber subscriber;
  private Loop.Timer heartbeat = Loop.Timer.NONE;

  /** The seats are those of all the port's subscriptions. */
  SubscribeCall(Engine engine, Call call, MessageEncoder encoder, Map<Seat, Call> seats) {
    this.engine = engine;
    this.call = call;
    this.encoder = encoder;
    this.seats = seats;
  }

  @Override
  public void onRequest(ByteBuffer received) throws IOException {
    SubscribeRequest request = SubscribeRequest.parseFrom(received);
    if (request.hasOpen() == (subscriber != null)) {
      throw BrokerException.invalid("The first request, and no other, must set 'open'.");
    }
    long settled =
        Receipts.messages(request.getAcksList())
            + request.getNacksList().stream()
                .mapToLong(nack -> Receipts.messages(nack.getReceiptsList()))
                .sum()
            + Receipts.messages(request.getExtensionsList());
    Fields.checkBatchSize(settled);

    Subscriber current = subscriber != null ? subscriber : newSubscriber(request.getOpen());
    current.requireGroup();
    if (settled > 0) {
      settle(request, current);
    }
    if (subscriber == null) {
      takeSeat(current);
    }
    if (request.getResetCredit()) {
      current.dropCredit();
    }
    current.grant(request.getCreditMessages(), request.getCreditBytes());
  }

  private Subscriber newSubscriber(Subscription open) {
    Name consumer = Fields.consumer(open.getConsumer());
    int ackDeadlineMs = Fields.ackDeadlineMs(open.getAckDeadlineMs());
    Group group = call.topics().join(Fields.topic(open.getTopic()), Fields.group(open.getGroup()));
    return new Subscriber(engine, call, encoder, new Seat(group, consumer), ackDeadlineMs);
  }

  private void settle(SubscribeRequest request, Subscriber current) {
    Group group = current.seat.group();
    long nowMs = engine.nowMs();
    Receipts receipts = new Receipts().apply(Settlement.ACK, group, request.getAcksList());
    for (io.sluice.v1.Nack nack : request.getNacksList()) {
      receipts.apply(
          nack.getKindValue() == 0
              ? Settlement.nackWithBackoff(nowMs)
              : Settlement.nackWithDelay(0, nowMs),
          group,
          nack.getReceiptsList());
    }
    receipts.apply(
        Settlement.extend(current.ackDeadlineMs, nowMs), group, request.getExtensionsList());
    call.send(SubscribeResponse.newBuilder().setSettled(receipts.outcomes()).build());
  }

  private void takeSeat(Subscriber opened) {
    Seat seat = opened.seat;
    Call earlier = seats.get(seat);
    if (earlier != null) {
      earlier.refuse(
          new BrokerException(
              ErrorCode.CONSUMER_REPLACED,
              "Another subscription has opened as consumer '%s'. Give each its own name."
                  .formatted(seat.consumer())));
    }
    Deliveries.subscribe(seat.group(), seat.consumer(), engine.nowMs());
    seats.put(seat, call);
    subscriber = opened;
    beat(opened);
  }

  private void beat(Subscriber open) {
    open.requireGroup();
    if (!open.isBackedUp()) {
      call.send(SubscribeResponse.getDefaultInstance());
    }
    heartbeat = engine.loop().schedule(Limits.HEARTBEAT_MS, () -> call.run(() -> beat(open)));
  }

  @Override
  public void onReplySent() {
    if (subscriber != null && subscriber.shouldGetInLine()) {
      call.run(subscriber::getInLine);
    }
  }

  @Override
  public void onRequestsEnded() {
    call.finish();
  }

  @Override
  public void onOver() {
    heartbeat.cancel();
    if (subscriber != null) {
      seats.remove(subscriber.seat);
      subscriber.leave();
    }
  }
}
