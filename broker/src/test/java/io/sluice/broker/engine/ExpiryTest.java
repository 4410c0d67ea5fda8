package io.sluice.broker.engine;

import static io.sluice.broker.engine.ManualEngine.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.IdempotentIds;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExpiryTest {
  private final ManualEngine rig = new ManualEngine();
  private final Keyspace keyspace = rig.topics.keyspace();

  @BeforeEach
  void finishRecovery() {
    rig.sync();
  }

  private void expireIn(Name key, long millis) {
    rig.engine.run(() -> keyspace.setExpiry(keyspace.getOrCreate(key), rig.loop.nowMs() + millis));
  }

  @Test
  void aKeyLivesThroughItsLastMillisecondAndThenGoesUnasked() {
    expireIn(TOPIC, 5_000);

    rig.loop.advance(5_000);
    assertThat(rig.call(() -> keyspace.get(TOPIC))).isNotNull();
    rig.loop.advance(1);
    assertThat(keyspace.streams()).isEmpty();
    assertThat(rig.engine.budget().usedBytes()).isZero();
    assertThat(rig.loop.timerCount()).isZero();
  }

  @Test
  void manyKeysGoInSlicesAndNoneIsSeenMeanwhile() {
    List<Name> keys = IntStream.range(0, 2500).mapToObj(i -> Name.of("k" + i)).toList();
    keys.forEach(key -> expireIn(key, 10));

    rig.loop.advance(11);
    assertThat(keyspace.streams()).hasSize(1500);
    assertThat(rig.call(() -> keyspace.get(keys.get(2499)))).isNull();
    List<Name> scanned = new ArrayList<>();
    rig.engine.run(() -> keyspace.scan(0, Long.MAX_VALUE, scanned::add));
    assertThat(scanned).isEmpty();
    rig.loop.advance(2);
    assertThat(keyspace.streams()).isEmpty();
  }

  @Test
  void anExpiryIsTimedAgainAfterACrash() {
    expireIn(TOPIC, 5_000);
    rig.sync();

    ManualEngine restarted = rig.afterCrash();
    restarted.sync();
    restarted.loop.advance(5_001);
    assertThat(restarted.topics.keyspace().streams()).isEmpty();
  }

  @Test
  void idempotentIdsLastTheirWindowAndThenFreeTheirMemoryUnasked() {
    IdempotentIds.Token token = new IdempotentIds.Token(Name.of("producer"), Name.of("1"));
    EntryId id = rig.publish("v");
    IdempotentIds ids = rig.call(() -> rig.topics.get(TOPIC).partition(0).idempotentIds());
    long bytesBefore = rig.engine.budget().usedBytes();
    rig.engine.run(() -> ids.remember(new IdempotentIds.Use(token, id, rig.loop.nowMs())));

    rig.loop.advance(99_999);
    assertThat(ids.find(token, rig.loop.nowMs())).isEqualTo(id);
    assertThat(rig.engine.budget().usedBytes()).isGreaterThan(bytesBefore);
    rig.loop.advance(500);
    assertThat(rig.engine.budget().usedBytes()).isEqualTo(bytesBefore);
    assertThat(ids.find(token, rig.loop.nowMs())).isNull();
    assertThat(rig.loop.timerCount()).isZero();

    rig.sync();
    assertThat(rig.afterCrash().engine.budget().usedBytes()).isEqualTo(bytesBefore);
  }
}
