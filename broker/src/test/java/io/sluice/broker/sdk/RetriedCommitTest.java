package io.sluice.broker.sdk;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.Eventually;
import io.sluice.broker.testing.FaultyProxy;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What "stale" says about a commit that was sent again after a lost connection. */
class RetriedCommitTest extends SdkFixture {
  private FaultyProxy proxy;
  private Consumer unlucky;
  private Message input;

  @BeforeEach
  void takeAnInput() {
    proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    unlucky = closeLater(Consumer.connect(proxy.url()));
    producer.send("t", "k", bytes("v")).join();
    input = unlucky.fetch("t", "g", 1, Duration.ZERO).join().get(0);
  }

  @Test
  void withOutputsItMeansThatNothingHappened() {
    proxy.loseRequests();
    CompletableFuture<?> commit =
        unlucky.ackAndPublish(input, List.of(OutgoingMessage.of("u", "out")));
    consumer.nack(input).join();
    proxy.cut();

    assertThat(failureOf(commit))
        .extracting(SluiceException::reason, SluiceException::outcomeUnknown)
        .containsExactly(Reason.STALE_DELIVERY, false);
    assertThat(failureOf(admin.describeTopic("u")).reason()).isEqualTo(Reason.TOPIC_NOT_FOUND);
  }

  @Test
  void withNoOutputsItMayMeanThatTheFirstAttemptWorked() {
    proxy.loseReplies();
    CompletableFuture<?> commit = unlucky.ackAndPublish(input, List.of());
    Eventually.eventually(() -> assertThat(group().pending()).isZero());
    proxy.cut();

    assertThat(failureOf(commit))
        .extracting(SluiceException::reason, SluiceException::outcomeUnknown)
        .containsExactly(Reason.STALE_DELIVERY, true);
  }
}
