package io.sluice.broker.engine;

import static io.sluice.broker.engine.ManualEngine.TOPIC;
import static io.sluice.broker.engine.ManualEngine.batchOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Group;
import io.sluice.broker.testing.Batches;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.Commit.Published;
import io.sluice.broker.topic.ErrorCode;
import io.sluice.broker.topic.Placement;
import io.sluice.protocol.Limits;
import java.util.Collections;
import org.junit.jupiter.api.Test;

class PublishingTest {
  private ManualEngine rig = new ManualEngine();

  private Published publish(String producer, long sequence, String... values) {
    return rig.call(
        () ->
            Batches.publishOnce(
                rig.topics, Name.of(producer), TOPIC, sequence, batchOf(values), rig.loop.nowMs()));
  }

  private static void assertRefused(ErrorCode code, Runnable operation) {
    assertThatThrownBy(operation::run)
        .isInstanceOfSatisfying(BrokerException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  @Test
  void aRetryGetsTheSameIdsBeforeAndAfterACrash() {
    Published first = publish("p", 1, "a", "b");
    publish("p", 2, "c");
    assertThat(publish("p", 1, "a", "b"))
        .isEqualTo(new Published(new Placement(first.first(), 2, Name.EMPTY), true));

    rig.sync();
    rig = rig.afterCrash();
    assertThat(publish("p", 1, "a", "b"))
        .isEqualTo(new Published(new Placement(first.first(), 2, Name.EMPTY), true));
    assertThat(rig.topics.get(TOPIC).length()).isEqualTo(3);
  }

  @Test
  void aBatchLostInACrashIsStoredWhenRetried() {
    publish("p", 1, "a");
    rig.sync();
    publish("p", 2, "b");

    rig = rig.afterCrash();
    assertThat(publish("p", 2, "b").duplicate()).isFalse();
    assertThat(rig.topics.get(TOPIC).length()).isEqualTo(2);
  }

  @Test
  void producersDoNotShareSequences() {
    publish("p", 1, "a");
    assertThat(publish("q", 1, "a").duplicate()).isFalse();
  }

  @Test
  void anOldSequenceIsRefusedRatherThanStoredAgain() {
    for (int sequence = 1; sequence <= Limits.PRODUCER_WINDOW + 1; sequence++) {
      publish("p", 2L * sequence, "a");
    }
    assertThat(publish("p", 4, "a").duplicate()).isTrue();
    assertRefused(ErrorCode.SEQUENCE_TOO_OLD, () -> publish("p", 2, "a"));
    assertRefused(ErrorCode.SEQUENCE_TOO_OLD, () -> publish("p", 5, "a"));
    assertRefused(ErrorCode.INVALID_REQUEST, () -> publish("p", 4, "a", "different"));
    assertThat(rig.topics.get(TOPIC).length()).isEqualTo(Limits.PRODUCER_WINDOW + 1);
  }

  @Test
  void aQuietProducerIsForgottenWithItsMemory() {
    publish("quiet", 1, "a");
    rig.loop.advance(Limits.PRODUCER_RETENTION_MS);
    rig.publish("b");
    assertThat(publish("quiet", 1, "a").duplicate()).isTrue();

    rig.loop.advance(1);
    rig.publish("c");
    rig.engine.run(() -> rig.topics.delete(TOPIC));
    assertThat(rig.engine.budget().usedBytes()).isZero();
  }

  @Test
  void fullMemoryRefusesPublishersAndLetsConsumersGoOn() {
    rig = new ManualEngine(new ManualJournal(), 100_000);
    String value = "x".repeat(30_000);
    Published stored = publish("p", 1, value, value, value);
    assertRefused(ErrorCode.MEMORY_FULL, () -> publish("p", 2, value));
    assertThat(publish("p", 1, value, value, value).first()).isEqualTo(stored.first());

    Group group = rig.join("late");
    assertThat(rig.fetch(group, "c", 10)).hasSize(3);
    rig.engine.run(() -> rig.topics.delete(TOPIC));
    assertThat(publish("p", 2, value).duplicate()).isFalse();
    assertThat(rig.failures).isEmpty();
  }

  @Test
  void aRetryTakesNoNewMessagesPastTheMemoryLimitWithIt() {
    rig = new ManualEngine(new ManualJournal(), 100_000);
    rig.publish(Collections.nCopies(3000, "v").toArray(String[]::new));
    Group group = rig.join("g");
    rig.fetch(group, "c", 2000);
    assertRefused(ErrorCode.MEMORY_FULL, () -> rig.fetch(group, "c", 1));

    rig.loop.advance(ManualEngine.ACK_DEADLINE_MS + group.policy().backoffMs());
    assertThat(rig.fetch(group, "c", 3000)).hasSize(2000);
    assertThat(group.lag()).isEqualTo(1000);
  }

  @Test
  void aRefusedPublishCreatesNoTopic() {
    assertRefused(
        ErrorCode.MESSAGE_TOO_LARGE, () -> rig.publish("x".repeat(Limits.MAX_MESSAGE_BYTES + 9)));
    assertThat(rig.topics.keyspace().streams()).isEmpty();
  }
}
