package io.sluice.broker.grpc;

import static io.sluice.broker.grpc.Stubs.fetchOf;
import static io.sluice.broker.grpc.Stubs.receiptOf;
import static io.sluice.broker.grpc.Stubs.values;
import static io.sluice.broker.testing.Eventually.pause;
import static io.sluice.v1.Outcome.OUTCOME_DELETED;
import static io.sluice.v1.Outcome.OUTCOME_NOT_IDLE;
import static io.sluice.v1.Outcome.OUTCOME_NOT_PENDING;
import static io.sluice.v1.Outcome.OUTCOME_OK;
import static io.sluice.v1.Outcome.OUTCOME_REPLY_FULL;
import static io.sluice.v1.Outcome.OUTCOME_STALE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.sluice.broker.grpc.Stubs.Ending;
import io.sluice.broker.grpc.Stubs.RawCall;
import io.sluice.v1.AckRequest;
import io.sluice.v1.AutoClaimRequest;
import io.sluice.v1.AutoClaimResponse;
import io.sluice.v1.ClaimRequest;
import io.sluice.v1.ClaimResponse;
import io.sluice.v1.DeleteGroupRequest;
import io.sluice.v1.ExtendRequest;
import io.sluice.v1.FetchResponse;
import io.sluice.v1.ListPendingRequest;
import io.sluice.v1.ListPendingResponse;
import io.sluice.v1.MessageId;
import io.sluice.v1.NackRequest;
import io.sluice.v1.Outcome;
import io.sluice.v1.PendingMessage;
import io.sluice.v1.ReadRequest;
import io.sluice.v1.ReadResponse;
import io.sluice.v1.Receipt;
import io.sluice.v1.StoredMessage;
import io.vertx.grpc.common.GrpcStatus;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UnaryConsumingTest extends StubsFixture {
  private static final String FETCH = "sluice.v1.Broker/Fetch";

  private static AckRequest ackOf(Receipt... receipts) {
    return AckRequest.newBuilder()
        .setTopic("t")
        .setGroup("g")
        .addAllReceipts(List.of(receipts))
        .build();
  }

  private List<Outcome> nackNow(Receipt receipt) {
    NackRequest.Builder nack = NackRequest.newBuilder().setTopic("t").setGroup("g").setDelayMs(0);
    return stubs.broker(stub -> stub.nack(nack.addReceipts(receipt).build())).getOutcomesList();
  }

  private ClaimResponse claim(long minIdleMs, List<MessageId> ids) {
    ClaimRequest.Builder claim =
        ClaimRequest.newBuilder().setTopic("t").setGroup("g").setConsumer("thief");
    return stubs.broker(stub -> stub.claim(claim.setMinIdleMs(minIdleMs).addAllIds(ids).build()));
  }

  private ListPendingResponse pending(ListPendingRequest.Builder request) {
    return stubs.broker(stub -> stub.listPending(request.setTopic("t").setGroup("g").build()));
  }

  /** Returns once the broker has the call waiting. */
  private RawCall waitingFetch(String consumer) {
    RawCall call = stubs.open(FETCH).send(fetchOf(consumer).setWaitMs(60_000).build()).end();
    // Calls on one connection run in order.
    assertThat(group().getLag()).isZero();
    return call;
  }

  @Test
  void aFetchCreatesItsGroupAtTheOldestMessageAndTakesNoMoreThanAsked() {
    stubs.publish("a", "b", "c");

    assertThat(values(stubs.fetch(fetchOf("c").setMaxMessages(2)))).containsExactly("a", "b");
    assertThat(List.of(group().getLag(), group().getPending())).containsExactly(1L, 2L);
  }

  @Test
  void oneBadReceiptNeverFailsTheOthers() {
    stubs.publish("a", "b", "c");
    List<StoredMessage> messages = stubs.fetch(fetchOf("c"));
    MessageId last = messages.get(2).getId();
    AckRequest ack =
        ackOf(
            Receipt.getDefaultInstance(),
            Receipt.newBuilder().setId(last.toBuilder().setPartition(1)).build(),
            Receipt.newBuilder().setId(last.toBuilder().setSeq(-1)).setCount(2).build(),
            receiptOf(messages.get(0)).toBuilder().setCount(2).build(),
            receiptOf(messages.get(1)));

    assertThat(stubs.broker(stub -> stub.ack(ack)).getOutcomesList())
        .containsExactly(
            OUTCOME_NOT_PENDING,
            OUTCOME_NOT_PENDING,
            OUTCOME_NOT_PENDING,
            OUTCOME_NOT_PENDING,
            OUTCOME_OK,
            OUTCOME_OK,
            OUTCOME_NOT_PENDING);
    assertThat(group().getPending()).isEqualTo(1);
  }

  @Test
  void fieldsOutOfRangeAreRefusedBeforeAnythingIsCreated() {
    Stream.of(
            fetchOf(""),
            fetchOf("c").setMaxMessages(-1),
            fetchOf("c").setWaitMs(300_001),
            fetchOf("c").setAckDeadlineMs(-1),
            fetchOf("c").setGroup(""))
        .forEach(
            r -> assertThat(stubs.ending(FETCH, r.build()).reason()).isEqualTo("INVALID_REQUEST"));
    assertThat(
            stubs
                .ending("sluice.v1.Broker/Ack", ackOf(Receipt.newBuilder().setCount(-1).build()))
                .reason())
        .isEqualTo("INVALID_REQUEST");

    assertThat(stubs.ending("sluice.v1.Broker/Ack", ackOf()))
        .isEqualTo(new Ending(GrpcStatus.NOT_FOUND, "TOPIC_NOT_FOUND"));
  }

  @Test
  void aNackedMessageComesBackAndTheOldReceiptIsStale() {
    stubs.publish("a");
    Receipt first = receiptOf(stubs.fetch(fetchOf("c")).get(0));
    assertThat(nackNow(first)).containsExactly(OUTCOME_OK);

    assertThat(stubs.fetch(fetchOf("d"))).map(StoredMessage::getAttempt).containsExactly(2L);
    assertThat(nackNow(first)).containsExactly(OUTCOME_STALE);
  }

  @Test
  void aWaitingFetchGetsAMessageWhoseDeadlinePassesButNotOneThatWasExtended() {
    stubs.publish("extended", "forgotten");
    StoredMessage kept = stubs.fetch(fetchOf("c").setMaxMessages(2).setAckDeadlineMs(700)).get(0);
    ExtendRequest.Builder extend = ExtendRequest.newBuilder().setTopic("t").setGroup("g");
    stubs.broker(stub -> stub.extend(extend.addReceipts(receiptOf(kept)).build()));

    assertThat(stubs.fetch(fetchOf("d").setWaitMs(30_000)))
        .extracting(
            message -> message.getValue().toStringUtf8(),
            StoredMessage::getAttempt,
            StoredMessage::getFailures)
        .containsExactly(tuple("forgotten", 2L, 1));
  }

  @Test
  void aWaitEndsWithAPublishFromEitherPortWithItsTimeOrWithItsGroup() {
    RawCall waiting = waitingFetch("c");
    closeLater(broker.resp()).call("XADD t * value a");
    assertThat(values(waiting.next(FetchResponse.parser()).getMessagesList())).containsExactly("a");

    assertThat(stubs.fetch(fetchOf("c").setWaitMs(30))).isEmpty();

    waiting = waitingFetch("d");
    stubs.admin(
        a -> a.deleteGroup(DeleteGroupRequest.newBuilder().setTopic("t").setGroup("g").build()));
    assertThat(waiting.ending()).isEqualTo(new Ending(GrpcStatus.NOT_FOUND, "GROUP_NOT_FOUND"));
  }

  @Test
  void aCancelledFetchTakesNothing() {
    waitingFetch("gone").cancel();
    stubs.publish("a");

    assertThat(stubs.fetch(fetchOf("c"))).map(StoredMessage::getAttempt).containsExactly(1L);
  }

  @Test
  void aClaimReportsOnEachId() {
    stubs.publish("trimmed", "idle");
    List<MessageId> ids = stubs.fetch(fetchOf("c")).stream().map(StoredMessage::getId).toList();
    closeLater(broker.resp()).call("XADD t MAXLEN 2 * value new");
    assertThat(claim(-1, List.of(ids.get(1))).getOutcomesList()).containsExactly(OUTCOME_NOT_IDLE);
    pause(20);

    ClaimResponse response =
        claim(10, List.of(ids.get(0), ids.get(1), ids.get(1), MessageId.getDefaultInstance()));
    assertThat(response.getOutcomesList())
        .containsExactly(OUTCOME_DELETED, OUTCOME_OK, OUTCOME_NOT_IDLE, OUTCOME_NOT_PENDING);
    assertThat(values(response.getMessagesList())).containsExactly("idle");
    assertThat(pending(ListPendingRequest.newBuilder()).getMessagesList())
        .extracting(PendingMessage::getConsumer, PendingMessage::getAttempt)
        .containsExactly(tuple("thief", 2L));
  }

  @Test
  void whatDoesNotFitInAReplyIsLeftForTheNext() {
    List<MessageId> ids = Stream.of("a", "b").map(v -> stubs.publish(v.repeat(2 << 20))).toList();
    assertThat(stubs.fetch(fetchOf("c"))).hasSize(1);
    assertThat(stubs.fetch(fetchOf("c"))).map(StoredMessage::getAttempt).containsExactly(1L);

    assertThat(claim(0, ids).getOutcomesList()).containsExactly(OUTCOME_OK, OUTCOME_REPLY_FULL);
    assertThat(pending(ListPendingRequest.newBuilder().setConsumer("c")).getMessagesList())
        .map(PendingMessage::getId)
        .containsExactly(ids.get(1));
  }

  @Test
  void anAutoClaimSweepsInPagesAndReportsDeletedMessages() {
    stubs.publish("trimmed", "a", "b");
    List<StoredMessage> held = stubs.fetch(fetchOf("c"));
    closeLater(broker.resp()).call("XADD t MAXLEN 3 * value new");
    AutoClaimRequest.Builder sweep =
        AutoClaimRequest.newBuilder()
            .setTopic("t")
            .setGroup("g")
            .setConsumer("d")
            .setMaxMessages(2);
    AutoClaimResponse none =
        stubs.broker(stub -> stub.autoClaim(sweep.clone().setMinIdleMs(60_000).build()));
    assertThat(none).isEqualTo(AutoClaimResponse.getDefaultInstance());

    AutoClaimResponse first = stubs.broker(stub -> stub.autoClaim(sweep.build()));
    assertThat(first.getDeletedList()).containsExactly(held.get(0).getId());
    assertThat(values(first.getMessagesList())).containsExactly("a");
    AutoClaimResponse rest =
        stubs.broker(s -> s.autoClaim(sweep.setStart(first.getNext()).build()));
    assertThat(values(rest.getMessagesList())).containsExactly("b");
    assertThat(rest.hasNext()).isFalse();
  }

  @Test
  void thePendingListTellsHeldFromGivenBackFromHeldByRedis() {
    stubs.publish("held", "nacked", "redis");
    closeLater(broker.resp()).call("XGROUP CREATE t g 0");
    nackNow(receiptOf(stubs.fetch(fetchOf("c").setMaxMessages(2)).get(1)));
    closeLater(broker.resp()).call("XREADGROUP GROUP g r STREAMS t >");

    ListPendingResponse first = pending(ListPendingRequest.newBuilder().setMaxMessages(2));
    assertThat(first.getMessages(0).getDueInMs()).isBetween(1L, 30_000L);
    assertThat(first.getMessagesList())
        .map(PendingMessage::hasConsumer)
        .containsExactly(true, false);
    ListPendingResponse rest = pending(ListPendingRequest.newBuilder().setStart(first.getNext()));
    assertThat(rest.getMessagesList())
        .extracting(PendingMessage::getConsumer, PendingMessage::hasDueInMs)
        .containsExactly(tuple("r", false));
    assertThat(rest.hasNext()).isFalse();
  }

  @Test
  void aReadPagesInEitherDirection() {
    MessageId first = stubs.publish("a", "b", "c", "d");
    ReadRequest.Builder read = ReadRequest.newBuilder().setTopic("t").setMaxMessages(2);

    ReadResponse oldest = stubs.broker(stub -> stub.read(read.build()));
    assertThat(values(oldest.getMessagesList())).containsExactly("a", "b");
    ReadResponse rest =
        stubs.broker(stub -> stub.read(read.clone().setStart(oldest.getNext()).build()));
    assertThat(values(rest.getMessagesList())).containsExactly("c", "d");
    assertThat(rest.hasNext()).isFalse();

    read.setReverse(true).setEnd(first.toBuilder().setSeq(first.getSeq() + 1));
    ReadResponse newest = stubs.broker(stub -> stub.read(read.build()));
    assertThat(values(newest.getMessagesList())).containsExactly("d", "c");
    assertThat(
            values(
                stubs
                    .broker(s -> s.read(read.setStart(newest.getNext()).build()))
                    .getMessagesList()))
        .containsExactly("b");
  }
}
