package io.sluice.broker.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.topic.TopicGroup;
import io.sluice.broker.topic.Topics;
import io.sluice.broker.user.Right;
import io.sluice.v1.AckRequest;
import io.sluice.v1.AutoClaimRequest;
import io.sluice.v1.BrokerProto;
import io.sluice.v1.ClaimRequest;
import io.sluice.v1.ExtendRequest;
import io.sluice.v1.ListPendingRequest;
import io.sluice.v1.Nack;
import io.sluice.v1.NackRequest;
import io.sluice.v1.ReadRequest;
import io.sluice.v1.Receipt;
import io.sluice.v1.SettleResponse;
import java.util.List;

/** The methods of {@code sluice.v1.Broker}. */
final class BrokerService {
  static final ServiceDescriptor DESCRIPTOR =
      BrokerProto.getDescriptor().findServiceByName("Broker");

  private final Engine engine;
  private final Seats seats;

  BrokerService(Engine engine, Seats seats) {
    this.engine = engine;
    this.seats = seats;
  }

  void bind(Methods.Factory methods) {
    MessageEncoder encoder = new MessageEncoder();
    Publishing publishing = new Publishing(engine);
    Claiming claiming = new Claiming(engine, encoder);
    Browsing browsing = new Browsing(engine, encoder);

    methods
        .of(DESCRIPTOR)
        .rawUnary("Publish", publishing::publish)
        .rawUnary("Commit", publishing::commit)
        .call("PublishStream", publishing::stream)
        .call("Fetch", call -> new FetchCall(engine, call, encoder))
        .call("Subscribe", call -> new SubscribeCall(engine, call, encoder, seats))
        .unary("Ack", Right.CONSUME, AckRequest.parser(), this::ack)
        .unary("Nack", Right.CONSUME, NackRequest.parser(), this::nack)
        .unary("Extend", Right.CONSUME, ExtendRequest.parser(), this::extend)
        .delivering("Claim", ClaimRequest.parser(), claiming::claim)
        .delivering("AutoClaim", AutoClaimRequest.parser(), claiming::autoClaim)
        .reading("Read", ReadRequest.parser(), browsing::read)
        .unary("ListPending", Right.CONSUME, ListPendingRequest.parser(), browsing::listPending);
  }

  private SettleResponse ack(Topics topics, AckRequest request) {
    return settle(
        topics, Settlement.ACK, request.getTopic(), request.getGroup(), request.getReceiptsList());
  }

  private SettleResponse nack(Topics topics, NackRequest request) {
    Nack.Builder wire =
        Nack.newBuilder().setKindValue(request.getKindValue()).setError(request.getError());
    if (request.hasDelayMs()) {
      wire.setDelayMs(request.getDelayMs());
    }
    return settle(
        topics,
        Receipts.nack(wire.build(), engine),
        request.getTopic(),
        request.getGroup(),
        request.getReceiptsList());
  }

  private SettleResponse extend(Topics topics, ExtendRequest request) {
    Settlement extend =
        Settlement.extend(Fields.ackDeadlineMs(request.getAckDeadlineMs()), engine.nowMs());
    return settle(
        topics, extend, request.getTopic(), request.getGroup(), request.getReceiptsList());
  }

  private static SettleResponse settle(
      Topics topics,
      Settlement settlement,
      String topic,
      String groupName,
      List<Receipt> receipts) {
    Fields.checkBatchSize(Receipts.messages(receipts));
    TopicGroup group = topics.group(Fields.topic(topic), Fields.group(groupName));
    return new Receipts().apply(settlement, group, receipts).outcomes();
  }
}
