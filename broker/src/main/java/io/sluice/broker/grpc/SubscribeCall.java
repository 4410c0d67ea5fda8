package io.sluice.broker.grpc;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Ask;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Loop;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.TopicGroup;
import io.sluice.protocol.Limits;
import io.sluice.v1.SubscribeRequest;
import io.sluice.v1.Subscription;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Subscribe: opening, the client's acks and credit, heartbeats and the end. */
final class SubscribeCall implements Call.Handler {
  private final Engine engine;
  private final Call call;
  private final MessageEncoder encoder;
  private final Seats seats;
  private @Nullable Subscriber subscriber;
  private Loop.Timer heartbeat = Loop.Timer.NONE;

  SubscribeCall(Engine engine, Call call, MessageEncoder encoder, Seats seats) {
    this.engine = engine;
    this.call = call;
    this.encoder = encoder;
    this.seats = seats;
    call.takeShortReplies();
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

    List<Settlement> nacks =
        request.getNacksList().stream().map(nack -> Receipts.nack(nack, engine)).toList();
    Subscriber current = subscriber != null ? subscriber : newSubscriber(request.getOpen());
    current.requireGroup();
    if (settled > 0) {
      settle(request, nacks, current);
    }
    if (subscriber == null) {
      takeSeat(current);
    }
    if (request.getResetCredit()) {
      current.dropCredit();
    }
    if (request.getMaxPerKey() != 0) {
      current.setMaxPerKey(request.getMaxPerKey());
    }
    current.grant(request.getCreditMessages(), request.getCreditBytes());
  }

  private Subscriber newSubscriber(Subscription open) {
    Name consumer = Fields.consumer(open.getConsumer());
    int ackDeadlineMs = Fields.ackDeadlineMs(open.getAckDeadlineMs());
    TopicGroup group = call.join(open.getTopic(), open.getGroup());
    return new Subscriber(engine, call, encoder, group, new Ask(consumer, ackDeadlineMs, 1, true));
  }

  private void settle(SubscribeRequest request, List<Settlement> nacks, Subscriber current) {
    Receipts receipts = new Receipts().apply(Settlement.ACK, current.group, request.getAcksList());
    for (int i = 0; i < nacks.size(); i++) {
      receipts.apply(nacks.get(i), current.group, request.getNacks(i).getReceiptsList());
    }
    receipts.apply(
        Settlement.extend(current.ask().ackDeadlineMs(), engine.nowMs()),
        current.group,
        request.getExtensionsList());
    call.send(current.newResponse().setSettled(receipts.outcomes()).build());
  }

  private void takeSeat(Subscriber opened) {
    seats.take(opened.group, opened.ask().consumer(), call, engine.nowMs());
    subscriber = opened;
    beat(opened);
  }

  private void beat(Subscriber open) {
    open.requireGroup();
    if (!open.isBackedUp()) {
      call.send(open.newResponse().build());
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
      subscriber.dropCredit();
      seats.leave(subscriber.group, subscriber.ask().consumer(), call);
    }
  }
}
