package io.sluice.broker.grpc;

import static io.sluice.broker.grpc.Stubs.publishOf;
import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.settled;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.grpc.Stubs.RawCall;
import io.sluice.broker.testing.RespSocket;
import io.sluice.v1.ReadRequest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UnreadRepliesTest extends StubsFixture {
  @Test
  void aPublisherThatDoesNotReadItsConfirmationsIsSlowedAndLosesNothing() {
    int requests = 60_000;
    RespSocket observer = closeLater(broker.resp());
    RawCall deaf = stubs.open("sluice.v1.Broker/PublishStream").stopReading();
    for (int i = 0; i < requests; i++) {
      deaf.send(publishOf("t", "a").build());
    }
    eventually(() -> assertThat(observer.call("XLEN t")).isNotEqualTo(":0"));
    assertThat(settled(() -> Long.parseLong(observer.call("XLEN t").substring(1))))
        .isLessThan(requests);

    deaf.resumeReading();
    eventually(() -> assertThat(deaf.unreadReplies()).isEqualTo(requests));
    assertThat(observer.call("XLEN t")).isEqualTo(":" + requests);
  }

  @Test
  void unaryCallsAreRefusedOnceTooManyRepliesAreUnread() {
    stubs.publish("x".repeat(3 << 20));
    ReadRequest read = ReadRequest.newBuilder().setTopic("t").build();
    List<RawCall> calls =
        Stream.generate(() -> stubs.open("sluice.v1.Broker/Read").stopReading()).limit(40).toList();
    calls.forEach(call -> call.send(read).end());
    calls.forEach(RawCall::resumeReading);

    assertThat(calls).map(call -> call.ending().reason()).containsOnly(null, "OVERLOADED");
    assertThat(stubs.broker(stub -> stub.read(read)).getMessagesCount()).isEqualTo(1);
  }
}
