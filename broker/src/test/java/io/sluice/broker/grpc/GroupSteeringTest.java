package io.sluice.broker.grpc;

import static io.sluice.broker.grpc.Stubs.fetchOf;
import static io.sluice.broker.grpc.Stubs.values;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.sluice.broker.testing.RespSocket;
import io.sluice.v1.AckRequest;
import io.sluice.v1.Filter;
import io.sluice.v1.Header;
import io.sluice.v1.MessageId;
import io.sluice.v1.Outcome;
import io.sluice.v1.Policy;
import io.sluice.v1.Receipt;
import io.sluice.v1.SeekGroupRequest;
import io.sluice.v1.SetPolicyRequest;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Policies, filters and seeks, as an operator sets them. */
class GroupSteeringTest extends StubsFixture {
  private static SetPolicyRequest change(Policy.Builder changes) {
    return SetPolicyRequest.newBuilder().setTopic("t").setGroup("g").setPolicy(changes).build();
  }

  private Policy set(Policy.Builder changes) {
    return stubs.admin(admin -> admin.setPolicy(change(changes))).getPolicy();
  }

  private static Header header(String name, String value) {
    return Header.newBuilder()
        .setName(ByteString.copyFromUtf8(name))
        .setValue(ByteString.copyFromUtf8(value))
        .build();
  }

  private List<String> seekAndFetch(UnaryOperator<SeekGroupRequest.Builder> target) {
    stubs.admin(
        admin ->
            admin.seekGroup(
                target.apply(SeekGroupRequest.newBuilder().setTopic("t").setGroup("g")).build()));
    assertThat(group().getPending()).isZero();
    return values(stubs.fetch(fetchOf("c")));
  }

  @Test
  void aChangeKeepsTheRestAndABadOneChangesNothing() {
    Policy before =
        set(
            Policy.newBuilder()
                .setMaxAttempts(3)
                .setFilter(Filter.newBuilder().addHeaders(header("a", "b"))));
    for (Policy.Builder bad :
        List.of(
            Policy.newBuilder().setAckDeadlineMs(0),
            Policy.newBuilder().setMaxInFlight(0),
            Policy.newBuilder().setBackoffMs(-1),
            Policy.newBuilder().setKeyField(ByteString.EMPTY),
            Policy.newBuilder().setConsumerExpiryMs(-1),
            Policy.newBuilder()
                .setFilter(
                    Filter.newBuilder()
                        .addAllHeaders(Collections.nCopies(101, header("a", "b")))))) {
      assertThat(stubs.ending("sluice.v1.Admin/SetPolicy", change(bad.setOrdered(false))).reason())
          .isEqualTo("INVALID_REQUEST");
    }
    broker.restart();
    connect();
    assertThat(set(Policy.newBuilder().setBackoffMs(600_000)))
        .isEqualTo(before.toBuilder().setBackoffMs(600_000).setMaxBackoffMs(600_000).build());
  }

  @Test
  void aFilterWantsOneValueOfEachName() {
    set(
        Policy.newBuilder()
            .setFilter(
                Filter.newBuilder()
                    .addHeaders(header("land", "de"))
                    .addHeaders(header("land", "fr"))
                    .addHeaders(header("paid", "yes"))));
    RespSocket redis = closeLater(broker.resp());
    List.of(
            "1 land de paid yes",
            "2 land us paid yes",
            "3 paid yes land fr",
            "4 land de",
            "5 land us land de paid yes")
        .forEach(rest -> redis.call("XADD t * value " + rest));
    assertThat(values(stubs.fetch(fetchOf("c")))).containsExactly("1", "3");
    assertThat(group().getLag()).isZero();
  }

  @Test
  void aFilterFindsOneMessageBehindMany() {
    set(Policy.newBuilder().setFilter(Filter.newBuilder().addHeaders(header("value", "needle"))));
    for (int i = 0; i < 4; i++) {
      stubs.publish(Collections.nCopies(50_000, "hay").toArray(String[]::new));
    }
    stubs.publish("needle");
    assertThat(values(stubs.fetch(fetchOf("c").setWaitMs(30_000)))).containsExactly("needle");
  }

  @Test
  void aSeekGoesToAnIdATimeOrEitherEnd() {
    RespSocket redis = closeLater(broker.resp());
    List.of("10-0 value a", "20-0 value b", "20-1 value c")
        .forEach(entry -> redis.call("XADD t " + entry));
    stubs.fetch(fetchOf("c"));
    assertThat(seekAndFetch(seek -> seek.setId(MessageId.newBuilder().setMs(20).setSeq(1))))
        .containsExactly("c");
    assertThat(seekAndFetch(seek -> seek.setTimeMs(11))).containsExactly("b", "c");
    assertThat(seekAndFetch(seek -> seek.setStart(true))).containsExactly("a", "b", "c");
    assertThat(seekAndFetch(seek -> seek.setEnd(true))).isEmpty();
    assertThat(seekAndFetch(seek -> seek.setTimeMs(Long.MAX_VALUE))).isEmpty();
    stubs.publish("new");
    assertThat(values(stubs.fetch(fetchOf("c")))).containsExactly("new");
    assertThat(
            stubs
                .ending(
                    "sluice.v1.Admin/SeekGroup",
                    SeekGroupRequest.newBuilder().setTopic("t").setGroup("g").build())
                .reason())
        .isEqualTo("INVALID_REQUEST");
  }

  @Test
  void aMaskNamesScatteredMessagesAcrossTiles() {
    MessageId first = stubs.publish(Collections.nCopies(100, "v").toArray(String[]::new));
    stubs.fetch(fetchOf("c"));
    Receipt scattered =
        Receipt.newBuilder()
            .setId(first.toBuilder().setSeq(60))
            .setMask(1L | 1L << 10 | 1L << 50)
            .build();
    AckRequest ack =
        AckRequest.newBuilder().setTopic("t").setGroup("g").addReceipts(scattered).build();
    assertThat(stubs.broker(stub -> stub.ack(ack)).getOutcomesList())
        .containsExactly(Outcome.OUTCOME_OK, Outcome.OUTCOME_OK, Outcome.OUTCOME_NOT_PENDING);
    assertThat(
            closeLater(broker.resp())
                .call("XACK t g %1$d-60 %1$d-61 %1$d-70".formatted(first.getMs())))
        .isEqualTo(":1");
  }
}
