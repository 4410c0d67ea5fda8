package io.sluice.broker.grpc;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static io.sluice.broker.grpc.Stubs.publishOf;
import static io.sluice.broker.grpc.Stubs.values;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.sluice.broker.grpc.Stubs.Ending;
import io.sluice.broker.grpc.Stubs.RawCall;
import io.sluice.broker.testing.TestBroker;
import io.sluice.protocol.Limits;
import io.sluice.v1.ErrorReason;
import io.sluice.v1.Header;
import io.sluice.v1.ListTopicsRequest;
import io.sluice.v1.Message;
import io.sluice.v1.MessageId;
import io.sluice.v1.PublishRequest;
import io.sluice.v1.PublishResponse;
import io.sluice.v1.ReadRequest;
import io.sluice.v1.StoredMessage;
import io.vertx.grpc.common.GrpcStatus;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PublishTest extends StubsFixture {
  private static final String PUBLISH = "sluice.v1.Broker/Publish";
  private static final String STREAM = "sluice.v1.Broker/PublishStream";
  private static final Ending INVALID = new Ending(GrpcStatus.INVALID_ARGUMENT, "INVALID_REQUEST");

  private List<StoredMessage> readAll() {
    return stubs
        .broker(stub -> stub.read(ReadRequest.newBuilder().setTopic("t").build()))
        .getMessagesList();
  }

  private static Header header(String name, String value) {
    return Header.newBuilder().setName(copyFromUtf8(name)).setValue(copyFromUtf8(value)).build();
  }

  private static PublishRequest withMessage(Message.Builder message) {
    return publishOf("t", "good").addMessages(message).build();
  }

  @Test
  void aRedisClientSeesTheSameBytesUnderTheSameId() {
    Message.Builder message =
        Message.newBuilder()
            .setKey(copyFromUtf8("k"))
            .setValue(ByteString.copyFrom(new byte[] {0, -1}))
            .addAllHeaders(List.of(header("h", "1"), header("value", "2"), header("h", "")));
    MessageId id =
        stubs
            .broker(s -> s.publish(publishOf("t").addMessages(message).build()))
            .getIds(0)
            .getFirst();

    assertThat(closeLater(broker.resp()).call("XRANGE t - +"))
        .isEqualTo(
            "[['%d-%d' ['key' 'k' 'value' '\0\u00ff' 'h' '1' 'value' '2' 'h' '']]]"
                .formatted(id.getMs(), id.getSeq()));
    assertThat(readAll().get(0).getHeadersList()).isEqualTo(message.getHeadersList());
  }

  @Test
  void anEntryFromARedisClientIsAMessage() {
    closeLater(broker.resp()).call("XADD t 18446744073709551615-2 a 1 value v key k key again");
    closeLater(broker.resp()).call("XADD t * only header");

    assertThat(readAll())
        .containsExactly(
            StoredMessage.newBuilder()
                .setId(MessageId.newBuilder().setMs(-1).setSeq(2))
                .setKey(copyFromUtf8("k"))
                .setValue(copyFromUtf8("v"))
                .addAllHeaders(List.of(header("a", "1"), header("key", "again")))
                .build(),
            StoredMessage.newBuilder()
                .setId(MessageId.newBuilder().setMs(-1).setSeq(3))
                .addHeaders(header("only", "header"))
                .build());
  }

  @Test
  void aBadRequestIsRefusedWithItsReasonAndChangesNothing() {
    ByteString tooLarge = ByteString.copyFrom(new byte[Limits.MAX_MESSAGE_BYTES + 9]);
    List<Header> tooMany = Collections.nCopies(Limits.MAX_HEADERS + 1, header("h", ""));
    Ending messageTooLarge = new Ending(GrpcStatus.INVALID_ARGUMENT, "MESSAGE_TOO_LARGE");
    Map.of(
            publishOf("", "a").build(),
            INVALID,
            publishOf("t".repeat(1025), "a").build(),
            INVALID,
            publishOf("t").build(),
            INVALID,
            publishOf("t", "a").setSequence(1).build(),
            INVALID,
            publishOf("t", "a").setSequence(1).setProducerId(copyFromUtf8("p".repeat(65))).build(),
            INVALID,
            publishOf("t", Collections.nCopies(65_537, "").toArray(String[]::new)).build(),
            INVALID,
            withMessage(Message.newBuilder().addHeaders(header("key", "k"))),
            INVALID,
            withMessage(Message.newBuilder().setValue(tooLarge)),
            messageTooLarge,
            withMessage(Message.newBuilder().addAllHeaders(tooMany)),
            messageTooLarge,
            publishOf("t", "x".repeat(3 << 20), "x".repeat(2 << 20)).build(),
            new Ending(GrpcStatus.RESOURCE_EXHAUSTED, "REQUEST_TOO_LARGE"))
        .forEach((request, ending) -> assertThat(stubs.ending(PUBLISH, request)).isEqualTo(ending));
    assertThat(stubs.open(PUBLISH).send(new byte[] {0x12, 0x7F, 1}).end().ending())
        .isEqualTo(INVALID);
    assertThat(stubs.open(PUBLISH).end().ending()).isEqualTo(INVALID);

    assertThat(
            stubs.admin(a -> a.listTopics(ListTopicsRequest.getDefaultInstance())).getTopicsList())
        .isEmpty();
  }

  @Test
  void theLargestMessageThereCanBeComesBackWithinGrpcsLimit() {
    Header header = header("h".repeat(128), "v".repeat(128));
    Message.Builder largest =
        Message.newBuilder()
            .setKey(copyFromUtf8("k"))
            .addAllHeaders(Collections.nCopies(Limits.MAX_HEADERS, header))
            .setValue(
                ByteString.copyFrom(
                    new byte[Limits.MAX_MESSAGE_BYTES - 1 - Limits.MAX_HEADERS * 256]));
    for (int i = 0; i < 2; i++) {
      stubs.broker(stub -> stub.publish(publishOf("t").addMessages(largest).build()));
    }

    assertThat(readAll()).singleElement().matches(m -> m.getValue().equals(largest.getValue()));
  }

  @Test
  void gzipIsAcceptedUpToTheSameSize() {
    assertThat(stubs.open(PUBLISH, "gzip").send(publishOf("t", "zipped").build()).end().ending())
        .isEqualTo(new Ending(GrpcStatus.OK, null));
    assertThat(stubs.open(PUBLISH, "gzip").send(new byte[5 << 20]).end().ending().reason())
        .isEqualTo("REQUEST_TOO_LARGE");
    assertThat(values(readAll())).containsExactly("zipped");
  }

  @Test
  void aStreamAnswersInOrderAndCarriesOnPastABadBatch() {
    PublishRequest once =
        publishOf("t", "a", "b").setProducerId(copyFromUtf8("p")).setSequence(1).build();
    RawCall stream = stubs.open(STREAM).send(once).send(publishOf("", "bad").build()).send(once);
    stream.send(new byte[] {0x12, 0x7F}).send(publishOf("t", "c").build()).end();

    PublishResponse first = stream.next(PublishResponse.parser());
    assertThat(first.getIds(0).getCount()).isEqualTo(2);
    assertThat(stream.next(PublishResponse.parser()).getRefusal().getReason())
        .isEqualTo(ErrorReason.INVALID_REQUEST);
    assertThat(stream.next(PublishResponse.parser()))
        .isEqualTo(first.toBuilder().setDuplicate(true).build());
    assertThat(stream.next(PublishResponse.parser()).getRefusal().getMessage())
        .contains("does not decode");
    assertThat(stream.ending().status()).isEqualTo(GrpcStatus.OK);
    assertThat(values(readAll())).containsExactly("a", "b", "c");
  }

  @Test
  void aBatchThatCouldSucceedLaterIsNeverOvertaken() {
    TestBroker small = closeLater(new TestBroker(directory.resolve("small"), 50_000));
    stubs = closeLater(new Stubs(small.ports().grpc()));
    RawCall stream = stubs.open(STREAM).send(publishOf("t", "fits").build());
    stream
        .send(publishOf("t", "x".repeat(60_000)).build())
        .send(publishOf("t", "would fit").build());

    assertThat(stream.ending()).isEqualTo(new Ending(GrpcStatus.RESOURCE_EXHAUSTED, "MEMORY_FULL"));
    assertThat(stream.unreadReplies()).isEqualTo(1);
    assertThat(values(readAll())).containsExactly("fits");
  }

  @Test
  void aTopicWhoseIdsAreUsedUpSaysSo() {
    closeLater(broker.resp()).call("XADD t 18446744073709551615-18446744073709551614 f v");

    assertThat(stubs.ending(PUBLISH, publishOf("t", "a", "b").build()))
        .isEqualTo(new Ending(GrpcStatus.FAILED_PRECONDITION, "IDS_EXHAUSTED"));
    assertThat(stubs.publish("last").getSeq()).isEqualTo(-1);
  }
}
