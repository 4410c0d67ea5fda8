package io.sluice.broker.grpc;

import static io.sluice.broker.grpc.Stubs.fetchOf;
import static io.sluice.broker.grpc.Stubs.publishOf;
import static io.sluice.broker.grpc.Stubs.receiptOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.sluice.broker.testing.RespSocket;
import io.sluice.v1.AckRequest;
import io.sluice.v1.CreateTopicRequest;
import io.sluice.v1.DescribeTopicRequest;
import io.sluice.v1.Group;
import io.sluice.v1.NackKind;
import io.sluice.v1.NackRequest;
import io.sluice.v1.PublishRequest;
import io.sluice.v1.SeekGroupRequest;
import io.sluice.v1.StoredMessage;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The counts from which rates are made. */
class CountersTest extends StubsFixture {
  private long published(String topic) {
    return stubs
        .admin(
            admin -> admin.describeTopic(DescribeTopicRequest.newBuilder().setTopic(topic).build()))
        .getPublished();
  }

  private void assertCounts(long delivered, long redelivered, long acked) {
    Group group = group();
    assertThat(List.of(group.getDelivered(), group.getRedelivered(), group.getAcked()))
        .as("delivered, redelivered and acked")
        .containsExactly(delivered, redelivered, acked);
  }

  private void ack(List<StoredMessage> messages) {
    AckRequest.Builder request = AckRequest.newBuilder().setTopic("t").setGroup("g");
    messages.forEach(message -> request.addReceipts(receiptOf(message)));
    stubs.broker(stub -> stub.ack(request.build()));
  }

  private void nack(StoredMessage message, NackKind kind) {
    NackRequest.Builder request = NackRequest.newBuilder().setTopic("t").setGroup("g");
    stubs.broker(stub -> stub.nack(request.addReceipts(receiptOf(message)).setKind(kind).build()));
  }

  @Test
  void bothPortsCountEachEventOnceAndADeadLetterIsNoAck() {
    RespSocket redis = closeLater(broker.resp());
    stubs.publish("a", "b", "c", "d");
    List<StoredMessage> first = stubs.fetch(fetchOf("c"));
    ack(first.subList(0, 2));
    ack(first.subList(0, 2));
    assertCounts(4, 0, 2);

    nack(first.get(2), NackKind.NACK_KIND_DEAD_LETTER);
    nack(first.get(3), NackKind.NACK_KIND_RELEASE);
    redis.call("XADD t * value e");
    redis.call("XREADGROUP GROUP g c NOACK STREAMS t >");
    assertCounts(6, 1, 4);
    assertThat(published("t")).isEqualTo(5);
    assertThat(published("t.g.dlq")).isEqualTo(1);
  }

  @Test
  void everyRedisWayToDeliverAndAckCounts() {
    RespSocket redis = closeLater(broker.resp());
    for (int i = 1; i <= 5; i++) {
      redis.call("XADD t 1-" + i + " f v");
    }
    redis.call("XGROUP CREATE t g 0");
    redis.call("XREADGROUP GROUP g a COUNT 4 STREAMS t >");
    assertCounts(4, 0, 0);
    redis.call("XREADGROUP GROUP g a COUNT 1 STREAMS t 0");
    redis.call("XCLAIM t g b 0 1-2");
    redis.call("XAUTOCLAIM t g b 0 0 COUNT 1");
    redis.call("XREADGROUP GROUP g b COUNT 1 CLAIM 0 STREAMS t >");
    assertCounts(8, 4, 0);
    redis.call("XCLAIM t g c 0 1-1 1-2 JUSTID");
    redis.call("XACK t g 1-1 1-1 9-9");
    redis.call("XACKDEL t g IDS 1 1-2");
    redis.call("XREADGROUP GROUP g a NOACK STREAMS t >");
    assertCounts(9, 4, 3);
  }

  @Test
  void partitionsAddUpAndNeitherARepeatNorASeekCounts() {
    stubs.admin(
        admin ->
            admin.createTopic(
                CreateTopicRequest.newBuilder().setTopic("t").setPartitions(3).build()));
    for (int i = 1; i <= 3; i++) {
      PublishRequest batch =
          publishOf("t", "a", "b")
              .setProducerId(ByteString.copyFromUtf8("p"))
              .setSequence(i)
              .build();
      stubs.broker(stub -> stub.publish(batch));
      stubs.broker(stub -> stub.publish(batch));
    }
    ack(stubs.fetch(fetchOf("c")).subList(0, 5));
    stubs.admin(
        admin ->
            admin.seekGroup(
                SeekGroupRequest.newBuilder().setTopic("t").setGroup("g").setEnd(true).build()));
    assertThat(group().getPending()).isZero();
    assertThat(published("t")).isEqualTo(6);
    assertCounts(6, 0, 5);
  }

  @Test
  void neitherARestartNorACopyCountsAnything() {
    stubs.publish("a", "b");
    ack(stubs.fetch(fetchOf("c")).subList(0, 1));
    closeLater(broker.resp()).call("COPY t u");
    assertThat(published("u")).isZero();

    broker.restart();
    connect();
    assertThat(group().getPending()).isEqualTo(1);
    assertThat(published("t")).isZero();
    assertCounts(0, 0, 0);
  }
}
