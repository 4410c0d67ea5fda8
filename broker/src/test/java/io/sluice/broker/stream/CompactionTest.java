package io.sluice.broker.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.testing.MemoryBlocks;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What compaction costs. {@link CompactionPropertyTest} checks what it removes. */
class CompactionTest {
  static final Retention COMPACT = new Retention(0, 0, 0, false, false, true);

  private static final int TABLE_BYTES = 1 << 20;
  private static final long YEAR_MS = 365 * 86_400_000L;

  private final MemoryBlocks blocks = new MemoryBlocks(16 << 10);
  private final CoreStream core = new CoreStream(NodeLimits.DEFAULT, Effects.IGNORED, blocks);
  private final Stream stream = core.stream();
  private long nowMs = 1;

  /** Does what the engine does, and returns the work, or 0 if there is none. */
  static long step(Stream stream, int tableBytes, long nowMs) {
    Compaction compaction = stream.retainer().compaction();
    if (compaction.isDue(nowMs)) {
      compaction.beginPass(tableBytes, nowMs);
    }
    return stream.retainer().step(nowMs);
  }

  @BeforeEach
  void compact() {
    stream.setRetention(COMPACT);
  }

  private EntryId publish(int count, IntFunction<Object> key) {
    return core.appendAt(
        nowMs,
        IntStream.range(0, count)
            .mapToObj(i -> List.of("key", key.apply(i).toString(), "value", "v".repeat(20)))
            .toList());
  }

  private long settle() {
    long total = 0;
    for (long work; (work = step(stream, TABLE_BYTES, nowMs)) > 0; ) {
      total += work;
    }
    return total;
  }

  @Test
  void workIsInProportionToWhatIsPublishedAndAnIdleTopicCostsNone() {
    long work = 0;
    for (int batch = 0; batch < 1000; batch++) {
      int first = 20 * batch;
      publish(20, i -> first + i);
      work += settle();
    }
    assertThat(work).isBetween(20_000L, 10 * 20_000L);
    nowMs += YEAR_MS;
    settle();
    nowMs += YEAR_MS;
    assertThat(settle()).isZero();
  }

  @Test
  void oneChangeToALargeTopicWaitsForTimeToPayForIt() {
    publish(10_000, i -> i);
    settle();
    publish(1, i -> 7);
    nowMs += 90_000;
    assertThat(settle()).isZero();
    nowMs += 20_000;
    settle();
    assertThat(stream.length()).isEqualTo(10_000);
  }

  @Test
  void aStuckMessageCostsNothingUntilItIsAcked() {
    EntryId stuck = publish(100, i -> "k");
    Group group = stream.createGroup(Name.of("g"), EntryId.MIN, 0);
    GroupReads.readNew(group, Name.of("c"), 100, 0, nowMs, (entry, n) -> true);
    group.release(stuck.plus(1), 98);
    settle();
    assertThat(stream.length()).isEqualTo(2);
    group.release(stuck.plus(99), 1);
    nowMs += YEAR_MS;
    assertThat(settle()).isZero();
    group.release(stuck, 1);
    settle();
    assertThat(stream.firstId()).isEqualTo(stuck.plus(99));
  }

  @Test
  void manyKeysTakeSeveralPassesWithinTheTablesSize() {
    publish(10_000, i -> i % 5000);
    long before = stream.memoryBytes();
    long most = 0;
    while (step(stream, 32 << 10, nowMs) > 0) {
      most = stream.length() == 10_000 ? Math.max(most, stream.memoryBytes() - before) : most;
    }
    assertThat(most).isBetween(16L << 10, 32L << 10);
    assertThat(stream.length()).isEqualTo(5000);
    assertThat(stream.memoryBytes()).isLessThan(before);
  }

  @Test
  void keysLargerThanTheTableAreCompactedToo() {
    publish(6, i -> "k".repeat(TABLE_BYTES) + i % 2);
    settle();
    assertThat(stream.length()).isEqualTo(2);
  }

  @Test
  void survivorsThatAreSpreadThinAreRepacked() {
    publish(50_000, i -> i % 50 == 0 ? i : "hot");
    long bytes = stream.entryBytes();
    int blockCount = stream.log().blockCount();
    settle();
    assertThat(stream.length()).isEqualTo(1001);
    assertThat(stream.entryBytes()).isLessThan(bytes / 20);
    assertThat(blocks.liveBodies()).hasSizeLessThan(blockCount / 10);
  }

  @Test
  void manyDeletionsDuringAPassLoseNoKey() {
    EntryId first = publish(4000, i -> i % 2000);
    while (stream.length() == 4000) {
      step(stream, TABLE_BYTES, nowMs);
    }
    for (int i = 3000; i < 4000; i += 2) {
      stream.remove(first.plus(i), first.plus(i));
    }
    settle();
    nowMs += YEAR_MS;
    settle();
    assertThat(stream.length()).isEqualTo(2000);
    assertThat(IntStream.range(500, 1000)).allMatch(i -> stream.contains(first.plus(2 * i)));
  }

  @Test
  void aLimitTakesAKeysLatestToo() {
    stream.setRetention(new Retention(1000, 0, 0, false, false, true));
    publish(10, i -> i % 2);
    settle();
    assertThat(stream.length()).isEqualTo(2);
    nowMs += 1001;
    settle();
    assertThat(stream.length()).isZero();
  }
}
