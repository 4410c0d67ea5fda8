package io.sluice.broker.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.testing.Seeds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The order of a CLAIM read, beside a list that is simply kept in that order. */
class IdleReadsTest {
  private static final int ENTRIES = 3000;
  private static final long NOW = 100;
  private static final Name CONSUMER = Name.of("c");

  @Test
  void nackedEntriesComeFirstAndThenTheLongestIdleWithTiesAsTheyWereTouched() {
    Seeds.forEach(
        20,
        random -> {
          CoreStream core = Examples.streamOf(0);
          for (int ms = 1; ms <= ENTRIES / 3; ms++) {
            core.appendAt(ms, Collections.nCopies(3, Examples.FIELDS));
          }
          Map<EntryId, Long> timesInTouchOrder = new LinkedHashMap<>();
          for (int round = 0; round < 30; round++) {
            for (int changes = random.nextInt(400); changes > 0; changes--) {
              change(core, timesInTouchOrder, random);
            }
            if (random.nextInt(5) == 0) {
              core.thaw(core.freeze());
            }
            readAndCompare(core, timesInTouchOrder, random.nextInt(60), 1 + random.nextInt(150));
          }
        });
  }

  @Test
  void aPendingEntryThatWasTrimmedIsFoundOnceItsIdIsUsedAgain() {
    CoreStream core = Examples.streamOf(1);
    Nack.FAIL.apply(core.group("g"), Examples.id("1-0"), true);
    core.trim(Trim.toLength(0, false, Trim.NO_LIMIT, References.KEEP));
    core.stream().setCounters(EntryId.MIN, 1, EntryId.MIN);
    core.thaw(core.freeze());
    assertThat(IdleReads.idleSinceMs(core.group("g"), NOW)).isEqualTo(Long.MAX_VALUE);

    core.appendAt(1, List.of(Examples.FIELDS));
    assertThat(IdleReads.idleSinceMs(core.group("g"), NOW)).isZero();
  }

  /** A nack has the time -1 here, which puts it before all others. */
  private static void change(CoreStream core, Map<EntryId, Long> times, Random random) {
    Group group = core.group("g");
    EntryId first = new EntryId(1 + random.nextInt(ENTRIES / 3), random.nextInt(2));
    int length = 1 + random.nextInt(2);
    long atMs = random.nextInt(12) * 9L - 1;
    if (random.nextInt(40) == 0) {
      core.delete(first, References.KEEP);
      return;
    }
    boolean acked = random.nextInt(5) == 0;
    if (acked) {
      group.release(first, length);
    } else {
      Delivery delivery =
          atMs < 0
              ? Delivery.unowned(1, Delivery.NEVER_DUE)
              : new Delivery(group.seeConsumer(CONSUMER, 0), atMs, 1, Delivery.NEVER_DUE);
      group.hold(new PendingRun(first, length, delivery));
    }
    for (int i = 0; i < length; i++) {
      times.remove(first.plus(i));
      if (!acked) {
        times.put(first.plus(i), atMs);
      }
    }
  }

  private static void readAndCompare(
      CoreStream core, Map<EntryId, Long> times, long minIdleMs, int count) {
    List<EntryId> expected =
        times.keySet().stream()
            .filter(id -> times.get(id) <= NOW - minIdleMs && core.stream().contains(id))
            .sorted(Comparator.comparing(times::get))
            .limit(count)
            .toList();
    if (!expected.isEmpty()) {
      assertThat(IdleReads.idleSinceMs(core.group("g"), NOW))
          .isEqualTo(Math.max(0, times.get(expected.get(0))));
    }
    List<EntryId> read = new ArrayList<>();
    IdleReads.read(
        core.group("g"),
        CONSUMER,
        minIdleMs,
        count,
        NOW,
        (entry, idleMs, deliveries) -> read.add(entry.id()));

    assertThat(read).isEqualTo(expected);
    for (EntryId id : read) {
      times.remove(id);
      times.put(id, NOW);
    }
  }
}
