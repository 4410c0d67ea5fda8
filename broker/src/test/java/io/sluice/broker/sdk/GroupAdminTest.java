package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.FaultyProxy;
import io.sluice.broker.testing.TestBroker;
import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.client.Header;
import io.sluice.client.MessageId;
import io.sluice.client.Policy;
import io.sluice.client.RedriveResult;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.consumer.Message;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class GroupAdminTest extends SdkFixture {
  private List<Message> take(int most) {
    return consumer.fetch("t", "g", most, Duration.ZERO).join();
  }

  /** So little that a group has room for only some of twenty large dead letters at a time. */
  @Override
  protected TestBroker newBroker(Path dataDir) {
    return new TestBroker(dataDir, 16 << 20);
  }

  private void makeDeadLetters(int count) {
    admin.setPolicy("t", "g", Policy.EMPTY.withMaxAttempts(1)).join();
    joinAll(
        numbers(count).stream().map(key -> producer.send("t", key, new byte[150_000])).toList());
    consumer.nack(take(count)).join();
    eventually(() -> assertThat(group().deadLetters()).isEqualTo(count));
  }

  @Test
  void aPolicyChangesOnlyWhatItSetsAndCanBeRemoved() {
    Policy first =
        Policy.EMPTY
            .withMaxAttempts(3)
            .withOrderBy("user")
            .withConsumerExpiry(Duration.ofDays(30))
            .withFilter(List.of(Header.of("region", "eu")));
    admin.setPolicy("t", "g", first).join();
    Policy policy =
        admin
            .setPolicy("t", "g", Policy.EMPTY.withBackoff(Duration.ZERO))
            .join()
            .policy()
            .orElseThrow();

    assertThat(policy.maxAttempts()).hasValue(3);
    assertThat(policy.orderBy()).hasValue("user");
    assertThat(policy.consumerExpiry()).hasValue(Duration.ofDays(30));
    assertThat(policy.filter()).isEqualTo(first.filter());
    assertThat(policy.backoff()).hasValue(Duration.ZERO);
    assertThat(policy.ackDeadline()).hasValue(Duration.ofSeconds(30));
    assertThat(admin.setPolicy("t", "copy", policy).join().policy()).hasValue(policy);
    assertThat(admin.removePolicy("t", "g").join().policy()).isEmpty();
  }

  @Test
  void aGroupSeeksAndPauses() {
    List<MessageId> ids = publish(numbers(5));
    admin.createGroup("t", "g").join();

    assertThat(admin.seekToEnd("t", "g").join().lag()).isZero();
    assertThat(admin.seek("t", "g", ids.get(3)).join().lag()).isEqualTo(2);
    assertThat(admin.seek("t", "g", Instant.ofEpochMilli(ids.get(4).ms() + 1)).join().lag())
        .isZero();
    assertThat(admin.seekToStart("t", "g").join().lag()).isEqualTo(5);
    assertThat(admin.pause("t", "g").join().paused()).isTrue();
    assertThat(take(5)).isEmpty();
    admin.resume("t", "g").join();
    assertThat(take(5)).hasSize(5);
    assertThat(group().inFlight()).isEqualTo(5);
  }

  @Test
  void aSeekWhoseReplyIsLostIsNotSentAgain() {
    publish(numbers(2));
    admin.createGroupAtEnd("t", "g").join();
    FaultyProxy proxy = closeLater(new FaultyProxy(broker.ports().grpc()));
    Admin unlucky = closeLater(Admin.connect(proxy.url()));
    unlucky.ping().join();
    proxy.loseReplies();
    CompletableFuture<GroupInfo> seek = unlucky.seekToStart("t", "g");
    eventually(() -> assertThat(group().lag()).isEqualTo(2));
    consumer.ack(take(2)).join();
    proxy.cut();

    assertThat(failureOf(seek).outcomeUnknown()).isTrue();
    assertThat(group().lag()).isZero();
  }

  @Test
  void aRedriveWaitsForRoomAndLeavesWhatFailsAgain() {
    makeDeadLetters(20);
    CompletableFuture<RedriveResult> redrive = admin.redrive("t", "g");
    List<Message> again = new ArrayList<>();
    while (again.size() < 20) {
      List<Message> some = consumer.fetch("t", "g", 20, Duration.ofSeconds(1)).join();
      again.addAll(some);
      consumer.nack(some).join();
    }

    assertThat(redrive.join()).isEqualTo(new RedriveResult(20, 0));
    assertThat(again).map(Message::keyAsString).containsExactlyInAnyOrderElementsOf(numbers(20));
    eventually(() -> assertThat(group().deadLetters()).isEqualTo(20));
  }

  @Test
  void aRedriveThatNothingDrainsSaysHowFarItGot() {
    makeDeadLetters(20);
    Admin impatient =
        closeLater(Admin.builder(broker.url()).deadline(Duration.ofSeconds(1)).connect());

    SluiceException failure = failureOf(impatient.redrive("t", "g"));
    assertThat(failure.reason()).isEqualTo(Reason.CONFLICT);
    assertThat(failure)
        .hasMessageContainingAll(
            "Run its consumers", "so far: " + (20 - group().deadLetters()) + ".");
    assertThat(group().deadLetters()).isBetween(1L, 19L);
  }
}
