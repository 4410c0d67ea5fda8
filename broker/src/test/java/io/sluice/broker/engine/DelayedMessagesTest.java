package io.sluice.broker.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.testing.Batches;
import io.sluice.broker.testing.Seeds;
import io.sluice.broker.topic.Commit;
import io.sluice.broker.topic.MessageBatch;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DelayedMessagesTest extends PolicyFixture {
  private void publishAt(Map<String, Long> dueAtMs) {
    MessageBatch batch = batchOf(List.of());
    dueAtMs.forEach(
        (name, atMs) -> {
          add(name, batch);
          batch.setExtras(new MessageBatch.Extras(Name.EMPTY, atMs));
        });
    publish(batch);
  }

  @Test
  void aMessageEntersItsTopicAtItsTimeAndHoldsNoKeyUpBefore() {
    publishAt(Map.of("a1", rig.loop.nowMs() + 5000));
    publish("a2");
    rig.loop.advance(4999);
    assertThat(take("x")).containsExactly("a2");
    rig.loop.advance(1);
    assertThat(take("x")).containsExactly("a1");
    assertThat(entries("topic").get(1)).containsOnlyKeys("value", "key", "n");
    assertThat(values("topic.delayed")).isEmpty();
  }

  @Test
  void eachComesOnceInTheOrderOfTheirTimesThroughRestarts() {
    Seeds.forEach(
        15,
        random -> {
          rig = new ManualEngine();
          Map<String, Long> all = new LinkedHashMap<>();
          for (int round = 0; round < 25; round++) {
            Map<String, Long> batch = new LinkedHashMap<>();
            for (int left = random.nextInt(150); left >= 0; left--) {
              batch.put(
                  "a" + (all.size() + batch.size()),
                  rig.loop.nowMs() + 1 + random.nextInt(30) * 100L);
            }
            publishAt(batch);
            all.putAll(batch);
            rig.loop.advance(random.nextInt(8) * 100L + 50);
            if (random.nextInt(4) == 0) {
              restart();
            }
            assertThat(values("topic")).allMatch(name -> all.get(name) <= rig.loop.nowMs());
          }
          rig.loop.advance(4000);
          assertThat(values("topic"))
              .isEqualTo(all.keySet().stream().sorted(Comparator.comparing(all::get)).toList());
          assertThat(values("topic.delayed")).isEmpty();
        });
  }

  @Test
  void deletingTheTopicOrOneWaitingEntryCancels() {
    publishAt(Map.of("a1", rig.loop.nowMs() + 10));
    rig.engine.run(() -> rig.topics.delete(TOPIC));
    publishAt(Map.of("a2", rig.loop.nowMs() + 10));
    rig.engine.run(() -> rig.topics.topic(TOPIC).delayed().remove(EntryId.MIN, EntryId.MAX));
    publishAt(Map.of("a3", rig.loop.nowMs() + 10));
    rig.loop.advance(20);
    assertThat(values("topic")).containsExactly("a3");
  }

  @Test
  void aTopicThatHasTheNameOfTheWaitingPlaceIsLeftAlone() {
    rig.engine.run(
        () ->
            Batches.publish(
                rig.topics, Name.of("topic.delayed"), Batches.of("mine"), rig.loop.nowMs()));
    assertThatThrownBy(() -> publishAt(Map.of("a1", rig.loop.nowMs() + 10)))
        .hasMessageContaining("another topic has that name");
    assertThat(rig.topics.keyspace().streams()).hasSize(1);
  }

  @Test
  void steadyPublishesDoNotKeepADueMessageBack() {
    publishAt(Map.of("a1", rig.loop.nowMs() + 5));
    for (int ms = 0; ms < 7; ms++) {
      publishAt(Map.of("b" + ms, rig.loop.nowMs() + 60_000));
      rig.loop.advance(1);
    }
    assertThat(values("topic")).containsExactly("a1");
  }

  @Test
  void theWaitingPlaceTakesNoDelayedMessagesOfItsOwn() {
    publishAt(Map.of("a1", rig.loop.nowMs() + 5));
    MessageBatch batch = batchOf(List.of("a2"));
    batch.setExtras(new MessageBatch.Extras(Name.EMPTY, rig.loop.nowMs() + 5));
    assertThatThrownBy(
            () ->
                rig.call(
                    () ->
                        rig.topics
                            .newCommit()
                            .publish(
                                new Commit.Output(Name.of("topic.delayed"), Name.EMPTY, 0, batch))
                            .apply(rig.loop.nowMs())))
        .hasMessageContaining("holds delayed messages");
  }

  @Test
  void moreThanOneRoundHoldsStillComeInOrderAndARefusalLosesNone() {
    Random random = new Random(1);
    Map<String, Long> all = new LinkedHashMap<>();
    for (int n = 0; n < 3000; n++) {
      all.put("k".repeat(2000) + n, rig.loop.nowMs() + 1 + random.nextInt(50));
    }
    publishAt(all);
    rig.engine.databases().memory().add(1L << 32);
    rig.loop.advance(100);
    assertThat(values("topic")).isEmpty();
    rig.engine.databases().memory().add(-1L << 32);
    rig.loop.advance(1100);
    assertThat(entries("topic"))
        .map(entry -> entry.get("n"))
        .isEqualTo(
            all.keySet().stream()
                .sorted(Comparator.comparing(all::get))
                .map(name -> name.substring(2000))
                .toList());
  }
}
