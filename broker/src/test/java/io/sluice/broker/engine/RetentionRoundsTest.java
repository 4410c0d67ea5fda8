package io.sluice.broker.engine;

import static io.sluice.broker.engine.ManualEngine.TOPIC;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.Retention;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.testing.Batches;
import io.sluice.broker.testing.StateText;
import io.sluice.broker.topic.MessageFields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RetentionRoundsTest {
  private static final Retention NEWEST_ONLY = new Retention(0, 0, 1, false, false);

  private final ManualEngine broker = new ManualEngine();

  @BeforeEach
  void finishRecovery() {
    broker.sync();
  }

  private Stream topic(Name name, int messages, Retention retention) {
    String[] values = Collections.nCopies(messages, "v").toArray(String[]::new);
    return broker.call(
        () -> {
          Batches.publish(broker.topics, name, ManualEngine.batchOf(values), broker.loop.nowMs());
          broker.topics.get(name).setRetention(retention);
          return broker.topics.get(name).partition(0);
        });
  }

  @Test
  void aMessageGoesWithinASecondOfBeingDue() {
    Stream stream = topic(TOPIC, 3, new Retention(5000, 0, 0, false, false));
    broker.loop.advance(5000);
    assertThat(stream.length()).isEqualTo(3);
    broker.loop.advance(1001);
    assertThat(stream.length()).isZero();
  }

  @Test
  void itFollowsARenameAndACopyAndGoesOnAfterReplay() {
    Retention retention = new Retention(60_000, 1 << 20, 2, true, true);
    Stream stream = topic(TOPIC, 5, retention);
    broker.engine.run(() -> broker.topics.copy(stream, Name.of("copy")));
    broker.engine.run(() -> broker.topics.rename(stream, Name.of("renamed")));
    broker.sync();
    ManualEngine restarted = broker.afterCrash();
    restarted.sync();

    for (ManualEngine each : List.of(broker, restarted)) {
      each.loop.advance(1000);
      assertThat(each.topics.keyspace().streams().values())
          .map(kept -> List.of(kept.key().toString(), kept.retention(), kept.length()))
          .containsExactly(List.of("copy", retention, 2L), List.of("renamed", retention, 2L));
    }
  }

  private Stream compacted(String name, int messages, int keys) {
    EntryBatch batch = new EntryBatch();
    for (int i = 0; i < messages; i++) {
      byte[] key = Integer.toString(i % keys).getBytes(UTF_8);
      batch.beginEntry();
      MessageFields.addKey(batch, key, 0, key.length);
      batch.endEntry();
    }
    return broker.call(
        () -> {
          Batches.publish(broker.topics, Name.of(name), batch, broker.loop.nowMs());
          Stream stream = broker.topics.get(Name.of(name)).partition(0);
          stream.setRetention(new Retention(0, 0, 0, false, false, true));
          return stream;
        });
  }

  @Test
  void manyCompactedTopicsShareAFewTablesAndReplayAlike() {
    List<Stream> streams = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      streams.add(compacted("t" + i, 6000, 3000));
    }
    long usedBytes = broker.engine.budget().usedBytes();
    for (int turn = 0; turn < 1000; turn++) {
      broker.loop.advance(1);
      assertThat(broker.engine.budget().usedBytes() - usedBytes).isLessThan(4 * 160_000);
      if (turn == 3) {
        // Those that are in a pass must leave their places to the others.
        broker.engine.run(() -> streams.remove(0).setRetention(Retention.KEEP_ALL));
        broker.engine.run(() -> broker.topics.delete(streams.remove(0).key()));
        broker.engine.run(() -> streams.remove(0).setRetention(NEWEST_ONLY));
        broker.engine.run(() -> broker.topics.delete(streams.remove(0).key()));
      }
    }
    assertThat(streams).allMatch(stream -> stream.length() == 3000);
    broker.sync();
    assertThat(StateText.of(broker.afterCrash().engine)).isEqualTo(StateText.of(broker.engine));
  }

  @Test
  void noTimerOutlivesTheLastRetention() {
    Stream cleared = topic(Name.of("cleared"), 3, NEWEST_ONLY);
    topic(TOPIC, 3, NEWEST_ONLY);
    broker.engine.run(() -> cleared.setRetention(Retention.KEEP_ALL));
    broker.engine.run(() -> broker.topics.delete(TOPIC));
    broker.loop.advance(2000);
    assertThat(cleared.length()).isEqualTo(3);
    assertThat(broker.loop.timerCount()).isZero();
  }

  @Test
  void aTurnIsShortAndALongTopicHoldsUpNoOther() {
    List<Stream> streams = new ArrayList<>(List.of(topic(TOPIC, 600_000, NEWEST_ONLY)));
    for (int i = 0; i < 10_000; i++) {
      streams.add(topic(Name.of("t" + i), 2, NEWEST_ONLY));
    }
    LongSupplier messages = () -> streams.stream().mapToLong(Stream::length).sum();
    for (int turn = 0; turn < 200; turn++) {
      long before = messages.getAsLong();
      broker.loop.advance(1);
      assertThat(before - messages.getAsLong()).isBetween(1L, 2500L);
    }
    assertThat(streams).filteredOn(stream -> stream.length() > 1).containsExactly(streams.get(0));
    broker.loop.advance(1000);
    assertThat(messages.getAsLong()).isEqualTo(streams.size());
  }
}
