package io.sluice.broker.stream;

import static io.sluice.broker.stream.Examples.FIELDS;
import static io.sluice.broker.stream.Examples.id;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.testing.MemoryBlocks;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Entries are 1-0, 2-0 and so on, three to a node and a few nodes to a block. */
class RetentionTest {
  private static final Retention WHEN_ACKED = new Retention(0, 0, 0, true, false);

  private final MemoryBlocks blocks = new MemoryBlocks(200);
  private final CoreStream core = new CoreStream(new NodeLimits(3, 4096), Effects.IGNORED, blocks);
  private final Stream stream = core.stream();

  private void append(int entries) {
    for (int i = 0; i < entries; i++) {
      core.appendAt(stream.lastId().ms() + 1, List.of(FIELDS));
    }
  }

  /** Makes a group that has read up to an entry, and acked all but the given ones. */
  private Group group(String name, long readThrough, long... pending) {
    Group group = stream.createGroup(Name.of(name), new EntryId(readThrough, 0), 0);
    for (long ms : pending) {
      group.hold(new PendingRun(new EntryId(ms, 0), 1, Delivery.unowned(1, 0)));
    }
    return group;
  }

  /** Steps until nothing is due, with every block on disk at first, and returns the work. */
  private long settle(long nowMs) {
    blocks.evictAll();
    int surprises = blocks.surpriseReads();
    long total = 0;
    for (long work; (work = stream.retainer().step(nowMs)) > 0; ) {
      total += work;
    }
    assertThat(blocks.surpriseReads()).isEqualTo(surprises);
    return total;
  }

  private List<Long> left() {
    Visits visits = new Visits(Integer.MAX_VALUE);
    Ranges.forward(stream, EntryId.MIN, EntryId.MAX, Long.MAX_VALUE, visits);
    return visits.ids.stream().map(EntryId::ms).toList();
  }

  private long blocksInMemory() {
    return blocks.liveBodies().stream().filter(BlockBody::isResident).count();
  }

  @Test
  void anEntryGoesOnceItIsOlderThanTheAge() {
    append(5);
    stream.setRetention(new Retention(100, 0, 0, false, false));
    settle(103);
    assertThat(left()).containsExactly(3L, 4L, 5L);
    settle(106);
    assertThat(left()).isEmpty();
  }

  @Test
  void theBytesThatStayAreAtLeastTheLimitAndLessThanABlockMore() {
    append(1000);
    stream.setRetention(new Retention(0, 2000, 0, false, false));
    settle(0);
    assertThat(stream.entryBytes()).isBetween(2000L, 2199L);
    assertThat(blocksInMemory()).isZero();
  }

  @Test
  void aStuckEntryStaysAndPushesNoNewerOneOut() {
    append(100);
    Group group = group("g", 100, 2, 50);
    stream.setRetention(new Retention(0, 0, 3, false, false));
    settle(0);
    assertThat(left()).containsExactly(2L, 50L, 98L, 99L, 100L);
    group.release(id("50-0"), 1);
    settle(0);
    assertThat(left()).containsExactly(2L, 98L, 99L, 100L);
    assertThat(group.counters().discarded()).isZero();
  }

  @Test
  void whenAckedWaitsForThereToBeGroupsAndThenForTheSlowest() {
    append(6);
    stream.setRetention(WHEN_ACKED);
    settle(0);
    assertThat(left()).hasSize(6);
    group("fast", 6);
    group("slow", 4, 2);
    settle(0);
    assertThat(left()).containsExactly(2L, 5L, 6L);
    stream.destroyGroup(Name.of("slow"));
    settle(0);
    assertThat(left()).isEmpty();
  }

  @Test
  void aDiscardIsCountedForEachGroupThatHadNotAcked() {
    append(100);
    List<Group> groups =
        List.of(
            group("done", 100), group("new", 0), group("half", 50, 7, 8), group("late", 99, 95));
    stream.setRetention(new Retention(0, 0, 10, false, true));
    settle(0);
    assertThat(stream.firstId()).isEqualTo(id("91-0"));
    assertThat(groups).map(group -> group.counters().discarded()).containsExactly(0L, 90L, 42L, 0L);
    assertThat(groups).map(group -> group.pending().count()).containsExactly(0L, 0L, 0L, 1L);
  }

  @Test
  void stuckEntriesAreNotLookedAtAgain() {
    append(10_000);
    Group group = group("g", 10_000, LongStream.rangeClosed(1, 5000).map(i -> 2 * i).toArray());
    stream.setRetention(WHEN_ACKED);
    assertThat(settle(0)).isGreaterThan(10_000);
    assertThat(stream.length()).isEqualTo(5000);

    assertThat(settle(0)).isZero();
    assertThat(blocksInMemory()).isZero();

    // More acks than it can note one by one, far from each other.
    for (int i = 1; i <= 100; i++) {
      group.release(new EntryId(2L * i, 0), 1);
      group.release(new EntryId(9000 + 2L * i, 0), 1);
    }
    assertThat(settle(0)).isLessThan(4000);
    assertThat(stream.length()).isEqualTo(4800);
  }

  @Test
  void aLimitThatEndsBesideAStuckEntryLeavesItsBlockOnDisk() {
    append(100);
    group("g", 100, 1);
    for (Retention retention :
        List.of(new Retention(0, 0, 97, false, false), new Retention(995, 0, 0, false, false))) {
      stream.setRetention(retention);
      assertThat(settle(1000)).isPositive();
      assertThat(settle(1000)).isZero();
      assertThat(blocksInMemory()).isZero();
    }
    assertThat(left()).startsWith(1L, 5L);
  }

  @Test
  void clearingItGivesBackItsMemory() {
    long before = stream.memoryBytes();
    stream.setRetention(WHEN_ACKED);
    assertThat(stream.memoryBytes()).isGreaterThan(before);
    stream.setRetention(Retention.KEEP_ALL);
    assertThat(stream.retainer()).isNull();
    assertThat(stream.memoryBytes()).isEqualTo(before);
  }
}
