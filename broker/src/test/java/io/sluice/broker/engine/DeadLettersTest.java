package io.sluice.broker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Consumers;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.delivery.Settlement.Outcome;
import io.sluice.broker.delivery.Upkeep;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.testing.Batches;
import io.sluice.broker.testing.Delivered;
import io.sluice.broker.topic.DeadLetters;
import io.sluice.broker.topic.Redrive;
import io.sluice.protocol.Limits;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeadLettersTest extends PolicyFixture {
  private static final String LETTERS = "topic.g.dlq";

  private Redrive.Result redrive() {
    return rig.call(
        () ->
            Redrive.run(
                rig.topics,
                group(),
                rig.topics.keyspace().get(Name.of(LETTERS)),
                EntryId.MIN,
                EntryId.MAX,
                1000));
  }

  private void bury(String... names) {
    settle(Settlement.bury(Name.of("no good"), rig.loop.nowMs()), names);
  }

  @Test
  void theLastFailureMovesAndAcksInOneFrameAndTheKeyGoesOn() {
    setPolicy(2, 100, 100, true, "key");
    EntryId id = publish("a1", "a2").first();
    take("x");
    fail("a1");
    rig.loop.advance(BACKOFF_MS);
    take("x");
    rig.sync();
    int frames = rig.journal.durable.size();
    fail("a1");
    rig.sync();
    assertThat(rig.journal.durable).hasSize(frames + 1);
    restart();
    assertThat(entries(LETTERS))
        .map(Object::toString)
        .containsExactly(
            "{sluice-origin-topic=topic, sluice-origin-partition=0, sluice-origin-group=g, sluice-origin-id="
                + id
                + ", sluice-attempts=2, sluice-error=it broke, value=a1, key=a, n=1}");
    assertThat(take("x")).containsExactly("a2");
  }

  @Test
  void aLastDeadlineNeedsNoConsumerToEndInDeadLetters() {
    setPolicy(1, 100, 100, true, "key");
    publish("a1");
    take("gone");
    restart();
    rig.loop.advance(DEADLINE_MS);
    assertThat(entries(LETTERS))
        .map(letter -> letter.get("sluice-error"))
        .containsExactly("The ack deadline passed.");
  }

  @Test
  void aReleaseCostsNothingAndALostConsumerCostsItsOldestMessageAlone() {
    setPolicy(1, 100, 100, true, "key");
    publish("-1", "-2");
    take("x");
    settle(Settlement.release(0, rig.loop.nowMs()), "-1", "-2");
    assertThat(take("x")).containsExactly("-1", "-2");
    rig.engine.run(() -> Consumers.dismissLost(group().first(), Name.of("x")));
    assertThat(values(LETTERS)).containsExactly("-1");
    assertThat(take("y")).containsExactly("-2");
  }

  @Test
  void aRedriveReachesOneGroupEvenAfterTheTopicHasLostTheMessage() {
    publish("a1", "a2");
    take("x");
    bury("a1", "a2");
    Group other = rig.join("other");
    rig.engine.run(() -> other.stream().remove(EntryId.MIN, EntryId.MAX));
    publish("a3");
    assertThat(redrive()).isEqualTo(new Redrive.Result(2, 0, null, false));
    restart();
    assertThat(values(LETTERS)).isEmpty();
    assertThat(values("topic")).containsExactly("a3");
    assertThat(rig.fetch(rig.join("other"), "o", 9)).map(Delivered::value).containsExactly("a3");
    assertThat(take("x")).containsExactly("a1", "a2", "a3");
    assertThat(latest.get("a1").attempt()).isOne();
    ack("a1", "a2");
    assertThat(group().first().returned().memoryBytes()).isZero();
  }

  @Test
  void aRedrivenMessageWaitsForWhatItsKeyHasInFlight() {
    publish("a1", "a2", "a3");
    take("x", 1);
    bury("a1");
    take("x", 1);
    redrive();
    assertThat(take("y")).isEmpty();
    assertThat(take("x")).isEmpty();
    assertThat(ack("a2")).containsExactly(Outcome.DONE);
    assertThat(take("y")).containsExactly("a1", "a3");
  }

  @Test
  void aRedriveLeavesWhatIsNotTheGroups() {
    publish("a1");
    take("x");
    bury("a1");
    rig.engine.run(
        () ->
            Batches.publish(rig.topics, Name.of(LETTERS), Batches.of("foreign"), rig.loop.nowMs()));
    assertThat(redrive()).isEqualTo(new Redrive.Result(1, 1, null, false));
    assertThat(values(LETTERS)).containsExactly("foreign");
  }

  @Test
  void aSeekBackDoesNotLoseARedrivenMessage() {
    publish("a1");
    take("x");
    bury("a1");
    rig.engine.run(() -> group().first().stream().remove(EntryId.MIN, EntryId.MAX));
    redrive();
    rig.engine.run(() -> Upkeep.seek(group().first(), EntryId.MIN));
    assertThat(values(LETTERS)).containsExactly("a1");
    redrive();
    assertThat(take("x")).containsExactly("a1");
  }

  @Test
  void withNoRoomForALetterTheMessageStaysPendingAndMovesLater() {
    rig = new ManualEngine(new ManualJournal(), 100_000);
    publish("a1", "a2");
    take("x");
    rig.engine.databases().memory().add(200_000);
    bury("a1");
    assertThat(values(LETTERS)).isEmpty();
    assertThat(take("x")).isEmpty();
    rig.engine.databases().memory().add(-200_000);
    rig.loop.advance(1000);
    assertThat(values(LETTERS)).containsExactly("a1");
    assertThat(take("x")).containsExactly("a2");
  }

  @Test
  void aNameThatWouldBeTooLongIsShortenedAndStaysDistinct() {
    List<Name> names =
        Stream.of("1", "2")
            .map(
                end ->
                    rig.call(
                        () ->
                            DeadLetters.topicOf(
                                rig.topics,
                                rig.topics.join(Name.of("é".repeat(512)), Name.of(end)).first())))
            .toList();
    assertThat(names)
        .doesNotHaveDuplicates()
        .allMatch(
            name ->
                name.length() <= Limits.MAX_NAME_BYTES
                    && name.toString().matches("é+~\\w{8}\\.dlq"));
  }

  @Test
  void aDeletedMessageInFlightKeepsItsKeyThroughARedrive() {
    publish("a1", "b1", "a2");
    take("x", 2);
    rig.engine.run(
        () -> group().first().stream().remove(latest.get("a1").id(), latest.get("a1").id()));
    bury("b1");
    redrive();
    assertThat(take("y")).containsExactly("b1");
  }
}
