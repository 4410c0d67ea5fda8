package io.sluice.broker.engine;

import static io.sluice.broker.engine.ManualEngine.ACK_DEADLINE_MS;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Consumers;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.delivery.Settlement.Outcome;
import io.sluice.broker.stream.Deletions;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.References;
import io.sluice.broker.testing.Delivered;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class RedeliveryTest {
  private static final long FIRST_BACKOFF_MS = 1000;

  private final ManualEngine rig = new ManualEngine();
  private final Group group = rig.join("g");

  private List<Outcome> settle(Settlement settlement, EntryId first, int count, long attempt) {
    List<Outcome> outcomes = new ArrayList<>();
    rig.engine.run(
        () ->
            settlement.apply(
                group,
                new Settlement.Receipt(first, count, attempt),
                (outcome, messages) -> outcomes.addAll(Collections.nCopies(messages, outcome))));
    return outcomes;
  }

  private List<String> fetchAll() {
    return rig.fetch(group, "c", 100).stream().map(d -> d.value() + "#" + d.attempt()).toList();
  }

  @Test
  void theBackoffDoublesFromOneSecondToFiveMinutes() {
    rig.engine.run(() -> group.setPolicy(null));
    EntryId id = rig.publish("a");
    fetchAll();
    long attempt = 1;
    for (long seconds : new long[] {1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300}) {
      settle(Settlement.fail(OptionalLong.empty(), Name.EMPTY, rig.loop.nowMs()), id, 1, attempt);
      rig.loop.advance(seconds * 1000 - 1);
      assertThat(fetchAll()).isEmpty();
      rig.loop.advance(1);
      assertThat(fetchAll()).containsExactly("a#" + ++attempt);
    }
  }

  @Test
  void dueMessagesComeFirstAndInOrder() {
    EntryId first = rig.publish("a", "b", "c");
    fetchAll();
    rig.publish("new");
    settle(Settlement.release(0, rig.loop.nowMs()), first.plus(2), 1, 1);
    settle(Settlement.release(0, rig.loop.nowMs()), first, 1, 1);

    assertThat(fetchAll()).containsExactly("a#2", "c#2", "new#1");
  }

  @Test
  void anExtensionMovesTheDeadlineAndKeepsTheAttempt() {
    EntryId id = rig.publish("a");
    fetchAll();
    for (int i = 0; i < 2; i++) {
      rig.loop.advance(ACK_DEADLINE_MS - 1);
      assertThat(settle(Settlement.extend((int) ACK_DEADLINE_MS, rig.loop.nowMs()), id, 1, 1))
          .containsExactly(Outcome.DONE);
    }
    rig.loop.advance(ACK_DEADLINE_MS - 1);
    assertThat(fetchAll()).isEmpty();
    rig.loop.advance(1 + FIRST_BACKOFF_MS);
    assertThat(fetchAll()).containsExactly("a#2");
  }

  @Test
  void aLateNackOrExtensionCannotTouchANewerDeliveryButALateAckCounts() {
    EntryId id = rig.publish("a");
    fetchAll();
    rig.loop.advance(ACK_DEADLINE_MS + FIRST_BACKOFF_MS);
    assertThat(fetchAll()).containsExactly("a#2");

    assertThat(settle(Settlement.release(0, 0), id, 1, 1)).containsExactly(Outcome.STALE);
    assertThat(settle(Settlement.extend(1, 0), id, 1, 1)).containsExactly(Outcome.STALE);
    assertThat(fetchAll()).isEmpty();
    assertThat(settle(Settlement.ACK, id, 1, 1)).containsExactly(Outcome.DONE);
  }

  @Test
  void aRangeGetsAnOutcomeForEachMessage() {
    EntryId first = rig.publish("a", "b", "c", "d");
    fetchAll();
    settle(Settlement.ACK, first.plus(1), 1, 1);
    settle(Settlement.release(5, 0), first.plus(2), 1, 1);

    assertThat(settle(Settlement.release(5, 0), first, 5, 1))
        .containsExactly(
            Outcome.DONE, Outcome.NOT_PENDING, Outcome.STALE, Outcome.DONE, Outcome.NOT_PENDING);
  }

  @Test
  void deletedMessagesThatFallDueDoNotUseUpAFetch() {
    EntryId first = rig.publish("a", "b", "c");
    fetchAll();
    rig.engine.run(() -> Deletions.delete(group.stream(), first, References.KEEP));
    rig.engine.run(() -> Deletions.delete(group.stream(), first.plus(1), References.KEEP));
    rig.loop.advance(ACK_DEADLINE_MS + FIRST_BACKOFF_MS);

    assertThat(rig.fetch(group, "c", 1)).extracting(Delivered::value).containsExactly("c");
    assertThat(group.pending().count()).isEqualTo(1);
  }

  @Test
  void aDismissedConsumerGivesBackOnlyItsOwn() {
    rig.publish("a", "b", "c");
    rig.fetch(group, "leaving", 1);
    rig.fetch(group, "staying", 1);
    rig.fetch(group, "leaving", 1);

    rig.engine.run(() -> Consumers.dismiss(group, Name.of("leaving")));
    assertThat(group.consumers().keySet()).containsExactly(Name.of("staying"));
    assertThat(fetchAll()).containsExactly("a#2", "c#2");
  }

  @Test
  void aRestartEndsSubscriptionsAndLeavesOtherDeliveriesTheirTime() {
    rig.publish("subscribed", "fetched");
    rig.engine.run(() -> Consumers.subscribe(group, Name.of("s"), rig.loop.nowMs()));
    rig.loop.advance(1);
    rig.fetch(group, "s", 1);
    rig.fetch(group, "f", 1);
    rig.sync();

    ManualEngine restarted = rig.afterCrash();
    restarted.sync();
    assertThat(restarted.fetch(restarted.join("g"), "c", 9))
        .extracting(Delivered::value)
        .containsExactly("subscribed");
  }

  @Test
  void anEmptyPollLeavesNoConsumerBehind() {
    assertThat(fetchAll()).isEmpty();
    assertThat(group.consumers()).isEmpty();
  }

  @Test
  void splittingRunsTakesNoMoreMemoryThanTheirDeliveryWasCharged() {
    int messages = 20_000;
    EntryId first = rig.publish(Collections.nCopies(messages, "v").toArray(String[]::new));
    rig.fetch(group, "c", messages);
    long charged = rig.engine.budget().usedBytes();

    for (int i = 0; i < messages; i += 2) {
      settle(Settlement.release(i, 0), first.plus(i), 1, 1);
    }
    assertThat(rig.engine.databases().memory().bytes()).isBetween(charged / 2, charged);
  }

  @Test
  void lagInTimeIsTheAgeOfTheOldestUnackedMessage() {
    EntryId first = rig.publish("a");
    rig.loop.advance(700);
    EntryId second = rig.publish("b");
    rig.loop.advance(300);
    rig.fetch(group, "c", 1);
    assertThat(group.lagMs(rig.loop.nowMs())).isEqualTo(1000);

    settle(Settlement.ACK, first, 1, 1);
    assertThat(group.lagMs(rig.loop.nowMs())).isEqualTo(300);
    fetchAll();
    settle(Settlement.ACK, second, 1, 1);
    assertThat(group.lagMs(rig.loop.nowMs())).isZero();
  }
}
