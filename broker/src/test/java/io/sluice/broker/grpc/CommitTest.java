package io.sluice.broker.grpc;

import static io.sluice.broker.grpc.Stubs.fetchOf;
import static io.sluice.broker.grpc.Stubs.publishOf;
import static io.sluice.broker.grpc.Stubs.receiptOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.sluice.broker.grpc.Stubs.Ending;
import io.sluice.broker.testing.RespSocket;
import io.sluice.protocol.Limits;
import io.sluice.v1.AckRequest;
import io.sluice.v1.ClaimRequest;
import io.sluice.v1.CommitRequest;
import io.sluice.v1.CommitResponse;
import io.sluice.v1.Message;
import io.sluice.v1.Receipt;
import io.vertx.grpc.common.GrpcStatus;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CommitTest extends StubsFixture {
  private static final String COMMIT = "sluice.v1.Broker/Commit";

  private static CommitRequest.Builder step(Receipt input) {
    return CommitRequest.newBuilder()
        .addAcks(AckRequest.newBuilder().setTopic("t").setGroup("g").addReceipts(input))
        .addPublishes(publishOf("out", "1", "2"))
        .addPublishes(publishOf("audit", "3"));
  }

  private Receipt takeInput() {
    stubs.publish("in");
    return receiptOf(stubs.fetch(fetchOf("c")).get(0));
  }

  private String state() {
    RespSocket redis = closeLater(broker.resp());
    return "pending %d, out %s, audit %s"
        .formatted(group().getPending(), redis.call("XLEN out"), redis.call("XLEN audit"));
  }

  @Test
  void anInputYieldsItsOutputsOnce() {
    CommitRequest request = step(takeInput()).build();
    assertThat(stubs.broker(stub -> stub.commit(request)).getPublishedList())
        .map(each -> each.getIds(0).getCount())
        .containsExactly(2, 1);
    assertThat(stubs.ending(COMMIT, request))
        .isEqualTo(new Ending(GrpcStatus.ABORTED, "STALE_DELIVERY"));
    assertThat(state()).isEqualTo("pending 0, out :2, audit :1");
  }

  @Test
  void aRetryWithSequencesLearnsTheOutcome() {
    CommitRequest.Builder request = step(takeInput());
    request
        .getPublishesBuilderList()
        .forEach(each -> each.setProducerId(ByteString.copyFromUtf8("p")).setSequence(1));
    CommitResponse first = stubs.broker(stub -> stub.commit(request.build()));
    broker.restart();
    connect();
    CommitResponse again = stubs.broker(stub -> stub.commit(request.build()));
    assertThat(again.getPublished(1))
        .isEqualTo(first.getPublished(1).toBuilder().setDuplicate(true).build());
    assertThat(state()).isEqualTo("pending 0, out :2, audit :1");
  }

  @Test
  void whateverRefusesOnePartRefusesAll() {
    Receipt old = takeInput();
    stubs.broker(
        stub ->
            stub.claim(
                ClaimRequest.newBuilder()
                    .setTopic("t")
                    .setGroup("g")
                    .setConsumer("d")
                    .addIds(old.getId())
                    .build()));
    Receipt current = old.toBuilder().setAttempt(2).build();
    closeLater(broker.resp()).call("XADD full 18446744073709551615-18446744073709551615 f v");
    Map<CommitRequest.Builder, String> refusals =
        Map.of(
            step(old), "STALE_DELIVERY",
            step(current.toBuilder().setCount(2).build()), "STALE_DELIVERY",
            step(current.toBuilder().clearAttempt().build()), "INVALID_REQUEST",
            step(current).addPublishes(publishOf("out", "again")), "INVALID_REQUEST",
            step(current).addPublishes(publishOf("empty")), "INVALID_REQUEST",
            step(current)
                    .addPublishes(
                        publishOf("later").addMessages(Message.newBuilder().setDelayMs(-1))),
                "INVALID_REQUEST",
            step(current).addPublishes(publishOf("big", "x".repeat(Limits.MAX_MESSAGE_BYTES + 9))),
                "MESSAGE_TOO_LARGE",
            step(current).addPublishes(publishOf("full", "x")), "IDS_EXHAUSTED");
    refusals.forEach(
        (request, reason) ->
            assertThat(stubs.ending(COMMIT, request.build()).reason()).isEqualTo(reason));
    assertThat(state()).isEqualTo("pending 1, out :0, audit :0");
  }
}
