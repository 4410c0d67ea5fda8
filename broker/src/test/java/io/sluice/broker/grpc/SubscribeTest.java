package io.sluice.broker.grpc;

import static io.sluice.broker.grpc.Stubs.fetchOf;
import static io.sluice.broker.grpc.Stubs.receiptOf;
import static io.sluice.broker.grpc.Stubs.values;
import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.settled;
import static io.sluice.v1.Outcome.OUTCOME_NOT_PENDING;
import static io.sluice.v1.Outcome.OUTCOME_OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.grpc.Stubs.Ending;
import io.sluice.broker.grpc.Stubs.RawCall;
import io.sluice.v1.DeleteTopicRequest;
import io.sluice.v1.Nack;
import io.sluice.v1.NackKind;
import io.sluice.v1.Receipt;
import io.sluice.v1.StoredMessage;
import io.sluice.v1.SubscribeRequest;
import io.sluice.v1.SubscribeResponse;
import io.sluice.v1.Subscription;
import io.vertx.grpc.common.GrpcStatus;
import java.util.List;
import org.junit.jupiter.api.Test;

class SubscribeTest extends StubsFixture {
  private static final String SUBSCRIBE = "sluice.v1.Broker/Subscribe";
  private static final int PLENTY = Integer.MAX_VALUE;

  private static SubscribeRequest.Builder credit(int messages, int bytes) {
    return SubscribeRequest.newBuilder().setCreditMessages(messages).setCreditBytes(bytes);
  }

  /** Returns once the first heartbeat has shown that it is open. */
  private RawCall subscribe(String consumer, SubscribeRequest.Builder first) {
    first.setOpen(Subscription.newBuilder().setTopic("t").setGroup("g").setConsumer(consumer));
    RawCall call = stubs.open(SUBSCRIBE).send(first.build());
    eventually(() -> assertThat(call.unreadReplies()).isPositive());
    return call;
  }

  /** Passes over the response that only tells the policy. */
  private static SubscribeResponse next(RawCall call) {
    SubscribeResponse response = call.next(SubscribeResponse.parser());
    return response.getMessagesCount() > 0 || response.hasSettled() ? response : next(call);
  }

  private static List<StoredMessage> nextMessages(RawCall call) {
    return next(call).getMessagesList();
  }

  @Test
  void theBrokerSendsOnlyAsFarAsTheCreditGoes() {
    stubs.publish("a", "b", "c", "d", "e");
    RawCall call = subscribe("c", credit(2, PLENTY));
    assertThat(values(nextMessages(call))).containsExactly("a", "b");
    assertThat(group().getLag()).isEqualTo(3);

    assertThat(values(nextMessages(call.send(credit(1, 0).build())))).containsExactly("c");
  }

  @Test
  void oneMessageMayOverdrawTheByteCredit() {
    stubs.publish("a".repeat(1000), "b");
    RawCall call = subscribe("c", credit(PLENTY, 1));
    SubscribeResponse response = next(call);
    assertThat(response.getMessagesCount()).isEqualTo(1);

    call.send(credit(0, response.getChargedBytes() - 1).build());
    assertThat(group().getLag()).isEqualTo(1);
    assertThat(values(nextMessages(call.send(credit(0, 1).build())))).containsExactly("b");
  }

  @Test
  void acksNacksAndExtensionsAreAnsweredOneByOne() {
    stubs.publish("a", "b", "c");
    RawCall call = subscribe("c", credit(3, PLENTY));
    List<StoredMessage> messages = nextMessages(call);

    call.send(
        credit(1, 0)
            .addAcks(receiptOf(messages.get(0)))
            .addAcks(Receipt.getDefaultInstance())
            .addNacks(Nack.newBuilder().addReceipts(receiptOf(messages.get(1))))
            .addExtensions(receiptOf(messages.get(2)))
            .build());
    assertThat(next(call).getSettled().getOutcomesList())
        .containsExactly(OUTCOME_OK, OUTCOME_NOT_PENDING, OUTCOME_OK, OUTCOME_OK);
    assertThat(values(nextMessages(call))).containsExactly("b");
  }

  @Test
  void releasedMessagesAreDueAtOnceAndDroppedCreditBringsNoMore() {
    stubs.publish("a");
    RawCall call = subscribe("c", credit(PLENTY, PLENTY));
    Receipt held = receiptOf(nextMessages(call).get(0));

    call.send(
        credit(0, 0)
            .addNacks(Nack.newBuilder().setKind(NackKind.NACK_KIND_RELEASE).addReceipts(held))
            .setResetCredit(true)
            .build());
    assertThat(next(call).getSettled().getOutcomesList()).containsExactly(OUTCOME_OK);
    assertThat(values(stubs.fetch(fetchOf("other")))).containsExactly("a");
  }

  @Test
  void subscribersTakeTurns() {
    RawCall first = subscribe("first", credit(PLENTY, PLENTY));
    RawCall second = subscribe("second", credit(PLENTY, PLENTY));
    List.of("a", "b", "c").forEach(stubs::publish);

    assertThat(values(nextMessages(first))).containsExactly("a");
    assertThat(values(nextMessages(second))).containsExactly("b");
    assertThat(values(nextMessages(first))).containsExactly("c");
  }

  @Test
  void howeverAStreamEndsItsMessagesGoBackAtOnce() {
    stubs.publish("a");
    subscribe("cancels", credit(1, PLENTY)).cancel();
    RawCall closing = subscribe("closes", credit(1, PLENTY));
    assertThat(nextMessages(closing).get(0).getAttempt()).isEqualTo(2);
    assertThat(closing.end().ending().status()).isEqualTo(GrpcStatus.OK);
    assertThat(nextMessages(subscribe("disconnects", credit(1, PLENTY))).get(0).getAttempt())
        .isEqualTo(3);
    stubs.close();

    connect();
    assertThat(stubs.fetch(fetchOf("last").setWaitMs(10_000)).get(0).getAttempt()).isEqualTo(4);
    assertThat(group().getConsumerCount()).isEqualTo(1);
  }

  @Test
  void aNewerStreamTakesOverTheNameAndMayAckForTheOlder() {
    stubs.publish("a", "b");
    RawCall older = subscribe("c", credit(2, PLENTY));
    StoredMessage done = nextMessages(older).get(0);

    RawCall newer = subscribe("c", credit(2, PLENTY).addAcks(receiptOf(done)));
    assertThat(older.ending()).isEqualTo(new Ending(GrpcStatus.ABORTED, "CONSUMER_REPLACED"));
    assertThat(next(newer).getSettled().getOutcomesList()).containsExactly(OUTCOME_OK);
    assertThat(values(nextMessages(newer))).containsExactly("b");
  }

  @Test
  void deletingTheTopicEndsItsSubscriptionsEvenWithoutCredit() {
    List<RawCall> calls =
        List.of(subscribe("waiting", credit(1, 1)), subscribe("idle", credit(0, 0)));
    stubs.admin(admin -> admin.deleteTopic(DeleteTopicRequest.newBuilder().setTopic("t").build()));

    assertThat(calls).map(call -> call.ending().reason()).containsOnly("TOPIC_NOT_FOUND");
  }

  @Test
  void onlyTheFirstRequestOpens() {
    assertThat(stubs.open(SUBSCRIBE).send(credit(1, 1).build()).ending().reason())
        .isEqualTo("INVALID_REQUEST");
    SubscribeRequest again = credit(0, 0).setOpen(Subscription.getDefaultInstance()).build();
    assertThat(subscribe("c", credit(0, 0)).send(again).ending().reason())
        .isEqualTo("INVALID_REQUEST");
  }

  @Test
  void aSubscriberThatDoesNotReadIsNotSentMoreWhateverItsCredit() {
    int messages = 150;
    RawCall deaf = subscribe("c", credit(PLENTY, PLENTY)).stopReading();
    Stubs publisher = closeLater(new Stubs(broker.ports().grpc()));
    for (int i = 0; i < messages; i++) {
      publisher.publish("x".repeat(500_000));
    }
    stubs = publisher;
    assertThat(settled(() -> group().getPending())).isBetween(1L, 50L);

    deaf.resumeReading();
    for (int i = 0; i < messages; i++) {
      assertThat(nextMessages(deaf)).hasSize(1);
    }
  }
}
