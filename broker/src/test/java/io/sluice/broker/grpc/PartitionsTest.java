package io.sluice.broker.grpc;

import static io.sluice.broker.grpc.Stubs.fetchOf;
import static io.sluice.broker.grpc.Stubs.publishOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.protobuf.ByteString;
import io.sluice.broker.grpc.Stubs.RawCall;
import io.sluice.broker.testing.RespSocket;
import io.sluice.v1.AckRequest;
import io.sluice.v1.AutoClaimRequest;
import io.sluice.v1.AutoClaimResponse;
import io.sluice.v1.ClaimRequest;
import io.sluice.v1.CreateGroupRequest;
import io.sluice.v1.CreateTopicRequest;
import io.sluice.v1.DeleteTopicRequest;
import io.sluice.v1.DescribeTopicRequest;
import io.sluice.v1.FetchResponse;
import io.sluice.v1.IdRange;
import io.sluice.v1.ListPendingRequest;
import io.sluice.v1.ListPendingResponse;
import io.sluice.v1.ListTopicsRequest;
import io.sluice.v1.Message;
import io.sluice.v1.MessageId;
import io.sluice.v1.Outcome;
import io.sluice.v1.PendingMessage;
import io.sluice.v1.PublishRequest;
import io.sluice.v1.ReadRequest;
import io.sluice.v1.ReadResponse;
import io.sluice.v1.SeekGroupRequest;
import io.sluice.v1.SetRetentionRequest;
import io.sluice.v1.StoredMessage;
import io.sluice.v1.SubscribeRequest;
import io.sluice.v1.SubscribeResponse;
import io.sluice.v1.Subscription;
import io.sluice.v1.Topic;
import io.sluice.v1.UpdateTopicRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PartitionsTest extends StubsFixture {
  private void create(int partitions) {
    stubs.admin(
        admin ->
            admin.createTopic(
                CreateTopicRequest.newBuilder().setTopic("t").setPartitions(partitions).build()));
  }

  private static UpdateTopicRequest growth(int partitions) {
    return UpdateTopicRequest.newBuilder().setTopic("t").setPartitions(partitions).build();
  }

  /** Each message's value is its key. */
  private static PublishRequest.Builder keyed(List<String> keys) {
    PublishRequest.Builder request = publishOf("t");
    keys.stream()
        .map(ByteString::copyFromUtf8)
        .forEach(key -> request.addMessages(Message.newBuilder().setKey(key).setValue(key)));
    return request;
  }

  private List<MessageId> publish(PublishRequest.Builder request) {
    return stubs.broker(stub -> stub.publish(request.build())).getIdsList().stream()
        .flatMap(
            range ->
                IntStream.range(0, range.getCount())
                    .mapToObj(
                        i ->
                            range.getFirst().toBuilder()
                                .setSeq(range.getFirst().getSeq() + i)
                                .build()))
        .toList();
  }

  private void ack(List<StoredMessage> messages) {
    AckRequest request =
        AckRequest.newBuilder()
            .setTopic("t")
            .setGroup("g")
            .addAllReceipts(messages.stream().map(Stubs::receiptOf).toList())
            .build();
    assertThat(stubs.broker(stub -> stub.ack(request)).getOutcomesList())
        .containsOnly(Outcome.OUTCOME_OK);
  }

  private static List<String> keys(int count) {
    return IntStream.range(0, count).mapToObj(n -> "key" + n).toList();
  }

  /** The partitions are those that Kafka 4.4's client gave for these keys. */
  @Test
  void keysGoWhereKafkaWouldPutThem() {
    create(1000);
    assertThat(publish(keyed(List.of("", "a", "ab", "abc", "abcd", "order-17", "größe", "日本語のキー"))))
        .map(MessageId::getPartition)
        .containsExactly(681, 524, 434, 107, 100, 961, 84, 942);
  }

  @Test
  void eachMessageGetsItsOwnIdAndSoDoesARetryAfterARestartAndAGrowth() {
    create(3);
    PublishRequest.Builder request =
        keyed(keys(50)).setProducerId(ByteString.copyFromUtf8("p")).setSequence(1);
    List<MessageId> ids = publish(request);
    broker.restart();
    connect();
    stubs.admin(admin -> admin.updateTopic(growth(5)));
    assertThat(publish(request)).isEqualTo(ids);
    assertThat(stubs.fetch(fetchOf("c")))
        .hasSize(50)
        .allMatch(
            message ->
                keys(50)
                    .get(ids.indexOf(message.getId()))
                    .equals(message.getValue().toStringUtf8()));
    RespSocket redis = closeLater(broker.resp());
    assertThat(redis.call("XLEN t:1"))
        .isEqualTo(":" + ids.stream().filter(id -> id.getPartition() == 1).count());
  }

  @Test
  void requestsWithNoKeysTakeTurnsAndATopicIsListedAndDeletedAsOne() {
    create(3);
    assertThat(IntStream.range(0, 3).map(n -> stubs.publish("v").getPartition()))
        .containsExactlyInAnyOrder(0, 1, 2);
    assertThat(
            stubs
                .admin(admin -> admin.listTopics(ListTopicsRequest.getDefaultInstance()))
                .getTopicsList())
        .extracting(Topic::getName, Topic::getMessages, Topic::getPartitionsCount)
        .containsExactly(tuple("t", 3L, 3));
    stubs.fetch(fetchOf("c").setMaxMessages(1));
    assertThat(List.of(group().getLag(), group().getPending())).containsExactly(2L, 1L);
    assertThat(broker.get("/metrics").body())
        .contains("sluice_group_lag_messages{group=\"g\",partition=\"2\",topic=\"t\"}");
    stubs.admin(admin -> admin.deleteTopic(DeleteTopicRequest.newBuilder().setTopic("t").build()));
    assertThat(closeLater(broker.resp()).call("DBSIZE")).isEqualTo(":0");
  }

  @Test
  void pagesRunThroughThePartitionsBothWays() {
    create(7);
    List<MessageId> ids = new ArrayList<>(publish(keyed(keys(9))));
    ids.sort(Comparator.comparing(MessageId::getPartition).thenComparing(MessageId::getSeq));
    assertThat(readAll(false)).isEqualTo(ids);
    stubs.fetch(fetchOf("c"));
    ListPendingRequest.Builder list =
        ListPendingRequest.newBuilder().setTopic("t").setGroup("g").setMaxMessages(5);
    ListPendingResponse first = stubs.broker(stub -> stub.listPending(list.build()));
    assertThat(
            stubs
                .broker(stub -> stub.listPending(list.setStart(first.getNext()).build()))
                .getMessagesList())
        .map(PendingMessage::getId)
        .isEqualTo(ids.subList(5, 9));
    AutoClaimRequest.Builder sweep =
        AutoClaimRequest.newBuilder()
            .setTopic("t")
            .setGroup("g")
            .setConsumer("d")
            .setStart(MessageId.getDefaultInstance());
    List<MessageId> claimed = new ArrayList<>();
    for (boolean more = true; more; ) {
      AutoClaimResponse page = stubs.broker(stub -> stub.autoClaim(sweep.build()));
      page.getMessagesList().forEach(message -> claimed.add(message.getId()));
      sweep.setStart(page.getNext());
      more = page.hasNext();
    }
    assertThat(claimed).isEqualTo(ids);
    Collections.reverse(ids);
    assertThat(readAll(true)).isEqualTo(ids);
    ClaimRequest claim =
        ClaimRequest.newBuilder()
            .setTopic("t")
            .setGroup("g")
            .setConsumer("e")
            .addAllIds(ids)
            .build();
    assertThat(stubs.broker(stub -> stub.claim(claim)).getMessagesList())
        .map(StoredMessage::getId)
        .isEqualTo(ids);
  }

  private List<MessageId> readAll(boolean reverse) {
    List<MessageId> ids = new ArrayList<>();
    ReadRequest.Builder request =
        ReadRequest.newBuilder().setTopic("t").setMaxMessages(2).setReverse(reverse);
    for (boolean more = true; more; ) {
      ReadResponse page = stubs.broker(stub -> stub.read(request.build()));
      page.getMessagesList().forEach(message -> ids.add(message.getId()));
      request.setStart(page.getNext());
      more = page.hasNext();
    }
    return ids;
  }

  @Test
  void afterAGrowthAnOrderedGroupFinishesTheOldMessagesFirstEvenIfItIsNew() {
    publish(keyed(keys(20)));
    stubs.admin(admin -> admin.updateTopic(growth(4)));
    publish(keyed(keys(20)));
    List<StoredMessage> old = stubs.fetch(fetchOf("c"));
    assertThat(old).hasSize(20).allMatch(message -> message.getId().getPartition() == 0);
    ack(old.subList(1, 20));
    assertThat(stubs.fetch(fetchOf("d"))).isEmpty();
    RawCall waiting =
        stubs.open("sluice.v1.Broker/Fetch").send(fetchOf("d").setWaitMs(30_000).build()).end();
    ack(old.subList(0, 1));
    assertThat(waiting.next(FetchResponse.parser()).getMessagesList()).hasSize(20);
  }

  @Test
  void aSubscriptionCarriesOnIntoNewPartitions() {
    RawCall call =
        stubs
            .open("sluice.v1.Broker/Subscribe")
            .send(
                SubscribeRequest.newBuilder()
                    .setOpen(Subscription.newBuilder().setTopic("t").setGroup("g").setConsumer("c"))
                    .setCreditMessages(99)
                    .setCreditBytes(1 << 20)
                    .build());
    assertThat(call.next(SubscribeResponse.parser()).getPolicy().getOrdered()).isTrue();
    Set<Integer> seen = new HashSet<>();
    for (int partitions : List.of(2, 3)) {
      stubs.admin(admin -> admin.updateTopic(growth(partitions)));
    }
    closeLater(broker.resp()).call("XADD t:2 * value v");
    call.next(SubscribeResponse.parser())
        .getMessagesList()
        .forEach(message -> seen.add(message.getId().getPartition()));
    assertThat(seen).containsExactly(2);
    call.end().ending();
    assertThat(group().getInFlight()).isZero();
  }

  @Test
  void partitionsTakeNoOtherTopicsNameAreNeverFewerAndMoveNoCompactedKey() {
    create(2);
    stubs.broker(stub -> stub.publish(publishOf("t:3", "mine").build()));
    assertThat(stubs.ending("sluice.v1.Admin/UpdateTopic", growth(4)).reason())
        .isEqualTo("CONFLICT");
    assertThat(stubs.ending("sluice.v1.Admin/UpdateTopic", growth(1)).reason())
        .isEqualTo("INVALID_REQUEST");
    assertThat(stubs.ending("sluice.v1.Admin/UpdateTopic", growth(1025)).reason())
        .isEqualTo("INVALID_REQUEST");
    stubs.publish("v");
    stubs.admin(
        admin ->
            admin.setRetention(
                SetRetentionRequest.newBuilder()
                    .setTopic("t")
                    .setRetention(io.sluice.v1.Retention.newBuilder().setCompact(true))
                    .build()));
    assertThat(stubs.ending("sluice.v1.Admin/UpdateTopic", growth(3)).reason())
        .isEqualTo("CONFLICT");
    assertThat(closeLater(broker.resp()).call("DBSIZE")).isEqualTo(":3");
  }

  @Test
  void aDedupIdIsKnownInEveryPartitionWhileDelayedAndAfterARestart() {
    create(4);
    PublishRequest.Builder request = keyed(keys(300));
    request.getMessagesBuilderList().forEach(message -> message.setDedupId(message.getKey()));
    request.getMessagesBuilder(0).setDelayMs(3_600_000);
    request.addMessages(request.getMessages(7));
    List<MessageId> ids = publish(request);
    assertThat(ids.get(300)).isEqualTo(ids.get(7));
    stubs.admin(
        admin -> admin.updateTopic(growth(5).toBuilder().setDedupWindowSeconds(600).build()));
    broker.restart();
    connect();
    assertThat(publish(request)).isEqualTo(ids);
    List<IdRange> ranges = stubs.broker(stub -> stub.publish(request.build())).getIdsList();
    assertThat(ranges).allMatch(IdRange::getDuplicate).first().matches(IdRange::getDelayed);
    Topic topic =
        stubs.admin(
            admin -> admin.describeTopic(DescribeTopicRequest.newBuilder().setTopic("t").build()));
    assertThat(List.of(topic.getMessages(), topic.getDelayed())).containsExactly(299L, 1L);
  }

  @Test
  void aSeekOrANewGroupBeforeAGrowthStillFinishesTheOldMessagesFirst() {
    long startMs = publish(keyed(keys(20))).get(0).getMs();
    stubs.admin(admin -> admin.updateTopic(growth(4)));
    publish(keyed(keys(20)));
    stubs.admin(
        admin ->
            admin.createGroup(
                CreateGroupRequest.newBuilder()
                    .setTopic("t")
                    .setGroup("g")
                    .setAfter(MessageId.newBuilder().setMs(1))
                    .build()));
    assertThat(stubs.fetch(fetchOf("c"))).hasSize(20);
    stubs.admin(
        admin ->
            admin.seekGroup(
                SeekGroupRequest.newBuilder()
                    .setTopic("t")
                    .setGroup("g")
                    .setTimeMs(startMs)
                    .build()));
    assertThat(stubs.fetch(fetchOf("c"))).hasSize(20);
  }
}
