package io.sluice.broker.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.testing.Seeds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PendingListTest {
  private static final long LATEST_MS = 100_000;

  /** More than 64, so that some share a bit in the summaries. */
  private static final int OWNERS = 70;

  private final NavigableMap<EntryId, Delivery> model = new TreeMap<>();
  private final MemoryMeter memory = new MemoryMeter();
  private final PendingList list = new PendingList(memory);
  private final long emptyBytes = memory.bytes();
  private final List<GroupConsumer> owners =
      IntStream.range(0, OWNERS).mapToObj(i -> new GroupConsumer(Name.of("c" + i), i)).toList();

  @Test
  void agreesWithAMapWhileItGrowsThreeLevelsAndEmptiesInRandomOrder() {
    Seeds.forEach(
        1,
        random -> {
          List<EntryId> starts = new ArrayList<>();
          for (int i = 0; i < 30_000; i++) {
            // A third arrive in order, as reads do, and the rest land among those.
            long ms = i < 10_000 ? i / 2 : random.nextInt(6000);
            starts.add(
                new EntryId(
                    Long.MAX_VALUE - 3000 + ms, i < 10_000 ? 8L * (i % 2) : random.nextInt(60)));
            put(new PendingRun(starts.get(i), 1 + random.nextInt(4), delivery(random)));
            if (i % 100 == 0) {
              checkSearches(random, starts.get(random.nextInt(starts.size())));
              checkFindsAnOutlier(starts.get(random.nextInt(starts.size())), -i - 1L);
            }
          }
          checkEverything();
          Collections.shuffle(starts, random);
          for (int i = 0; i < starts.size(); i++) {
            EntryId start = starts.get(i);
            remove(
                start,
                random.nextInt(3000) == 0
                    ? new EntryId(start.ms() + 100, 5)
                    : start.plus(random.nextInt(4)));
            if (i % 100 == 0) {
              checkSearches(random, start);
            }
            if (i % 2000 == 0) {
              checkEarliestDue(random);
            }
          }
          checkEverything();
          checkEmpties();
        });
  }

  @Test
  void keepsLongRunsUpToTheHighestSequenceNumber() {
    Seeds.forEach(
        1,
        random -> {
          EntryId first = new EntryId(7, EntryId.MAX_HALF - 139_999);
          Delivery shared = delivery(random);
          put(new PendingRun(first, 65_535, shared));
          put(new PendingRun(first.plus(65_535), 1, shared));
          put(new PendingRun(first.plus(65_536), 74_464, shared));
          checkEverything();
          for (int i = 0; i < 300; i++) {
            EntryId id = first.plus(random.nextInt(139_000));
            remove(id, id.plus(random.nextInt(3)));
            assertThat(list.get(id.plus(3))).isEqualTo(model.get(id.plus(3)));
          }
          put(new PendingRun(first.plus(100), 131_071, delivery(random)));
          checkEverything();
          checkEmpties();
        });
  }

  @Test
  void staysCompactWhicheverWayIdsArrive() {
    Delivery shared = Delivery.unowned(1, 0);
    for (int ms = 1; ms <= 128 * 50; ms++) {
      put(new PendingRun(new EntryId(ms, 0), 1, shared));
    }
    assertThat(memory.bytes() / list.count()).as("bytes a run, rising").isLessThan(31);

    for (int ms = 128 * 100; ms > 128 * 50; ms--) {
      put(new PendingRun(new EntryId(ms, 0), 1, shared));
    }
    assertThat(memory.bytes() / list.count()).as("bytes a run, then falling").isLessThan(48);
    checkEverything();
  }

  @Test
  void agreesWithAMapWhenOwnersShareTiles() {
    Seeds.forEach(
        3,
        random -> {
          List<Delivery> states = IntStream.range(0, 80).mapToObj(i -> delivery(random)).toList();
          for (int i = 0; i < 20_000; i++) {
            long mask =
                random.nextBoolean()
                    ? 1L << random.nextInt(64)
                    : random.longs(3).reduce(-1, (all, one) -> all & one);
            Tile ids =
                new Tile(
                    random.nextInt(20), 64L * random.nextInt(5), mask | 1L << random.nextInt(64));
            Delivery state =
                random.nextInt(4) == 0 ? null : states.get(random.nextInt(states.size()));
            list.set(ids, state);
            for (long rest = ids.mask(); rest != 0; rest &= rest - 1) {
              model.compute(ids.with(rest).first(), (id, old) -> state);
            }
            if (i % 100 == 0) {
              checkSearches(random, ids.last());
            }
          }
          checkEverything();
          checkEmpties();
        });
  }

  @Test
  void chargesForEqualDeliveriesUnlessTheyAreShared() {
    put(new PendingRun(new EntryId(2, 0), 1, Delivery.unowned(1, 0)));
    put(new PendingRun(new EntryId(1, 0), 1, Delivery.unowned(1, 0)));
    assertThat(list.get(new EntryId(1, 0))).isSameAs(list.get(new EntryId(2, 0)));
    assertThat(memory.bytes() - emptyBytes).isEqualTo(48);

    put(new PendingRun(new EntryId(3, 0), 1, Delivery.unowned(2, 0)));
    put(new PendingRun(new EntryId(4, 0), 1, Delivery.unowned(1, 0)));
    long withThree = memory.bytes();
    remove(new EntryId(3, 0), new EntryId(3, 0));
    assertThat(withThree - memory.bytes()).as("bytes freed with one delivery").isEqualTo(48);
  }

  private Delivery delivery(Random random) {
    long dueAtMs = random.nextInt(4) == 0 ? Delivery.NEVER_DUE : random.nextLong(LATEST_MS);
    return random.nextInt(500) == 0
        ? Delivery.unowned(1, dueAtMs)
        : new Delivery(owners.get(random.nextInt(OWNERS)), random.nextLong(LATEST_MS), 1, dueAtMs);
  }

  private void put(PendingRun run) {
    list.put(run);
    for (int i = 0; i < run.length(); i++) {
      model.put(run.first().plus(i), run.delivery());
    }
  }

  private void remove(EntryId from, EntryId to) {
    list.remove(from, to);
    model.subMap(from, true, to, true).clear();
  }

  private void checkSearches(Random random, EntryId from) {
    long deliveredBy =
        random.nextBoolean() ? Long.MAX_VALUE : random.nextLong(LATEST_MS >> random.nextInt(10));
    long dueBy =
        random.nextBoolean() ? Long.MAX_VALUE : random.nextLong(LATEST_MS >> random.nextInt(10));
    GroupConsumer owner = random.nextBoolean() ? null : owners.get(random.nextInt(OWNERS));
    EntryId to = new EntryId(from.ms() + random.nextInt(1500), 10);
    List<Map.Entry<EntryId, Delivery>> expected = new ArrayList<>();
    for (Map.Entry<EntryId, Delivery> entry : model.tailMap(from, true).entrySet()) {
      Delivery held = entry.getValue();
      if (expected.size() == 20 || entry.getKey().isAfter(to)) {
        break;
      }
      if (held.deliveredAtMs() <= deliveredBy
          && held.dueAtMs() <= dueBy
          && (owner == null || owner.equals(held.owner()))) {
        expected.add(entry);
      }
    }
    Lockstep.requireEqual(
        visit(from, to, new PendingFilter(deliveredBy, dueBy, owner), 20), expected);
    assertThat(list.get(from)).isEqualTo(model.get(from));
    assertThat(list.count()).isEqualTo(model.size());
  }

  /**
   * Random times soon make every summary wide enough, so only a record low shows one that is not.
   */
  private void checkFindsAnOutlier(EntryId id, long lowestMs) {
    PendingRun outlier = new PendingRun(id, 1, new Delivery(owners.get(0), lowestMs, 1, lowestMs));
    put(outlier);
    assertThat(list.earliestDueMs()).isLessThanOrEqualTo(lowestMs);
    assertThat(list.first(EntryId.MIN, PendingFilter.dueBy(lowestMs))).isEqualTo(outlier);
    assertThat(
            list.first(EntryId.MIN, PendingFilter.idleFor(1, lowestMs + 1).heldBy(owners.get(0))))
        .isEqualTo(outlier);
    remove(id, id);
  }

  /** Drains what is due, as a dispatcher would, which leaves the summaries too early. */
  private void checkEarliestDue(Random random) {
    long earliest = model.values().stream().mapToLong(Delivery::dueAtMs).min().orElseThrow();
    assertThat(list.earliestDueMs()).isLessThanOrEqualTo(earliest);
    long nowMs = earliest + random.nextInt(500);
    PendingFilter due = PendingFilter.dueBy(nowMs);
    visit(EntryId.MIN, EntryId.MAX, due, Long.MAX_VALUE)
        .forEach(entry -> remove(entry.getKey(), entry.getKey()));

    assertThat(list.first(EntryId.MIN, due)).isNull();
    long next = model.values().stream().mapToLong(Delivery::dueAtMs).min().orElseThrow();
    assertThat(list.earliestDueMs()).isGreaterThan(nowMs).isLessThanOrEqualTo(next);
  }

  private void checkEverything() {
    Lockstep.requireEqual(
        visit(EntryId.MIN, EntryId.MAX, PendingFilter.ALL, Long.MAX_VALUE),
        List.copyOf(model.entrySet()));
    assertThat(list.count()).isEqualTo(model.size());
    assertThat(list.firstId()).isEqualTo(model.ceilingKey(EntryId.MIN));
    assertThat(list.lastId()).isEqualTo(model.floorKey(EntryId.MAX));
    Map<GroupConsumer, Long> counts = new HashMap<>();
    model.values().forEach(held -> counts.merge(held.owner(), 1L, Long::sum));
    for (GroupConsumer owner : owners) {
      assertThat(owner.pendingCount()).isEqualTo(counts.getOrDefault(owner, 0L));
    }
  }

  private void checkEmpties() {
    remove(EntryId.MIN, EntryId.MAX);
    checkEverything();
    assertThat(memory.bytes()).isEqualTo(emptyBytes);
  }

  private List<Map.Entry<EntryId, Delivery>> visit(
      EntryId from, EntryId to, PendingFilter filter, long limit) {
    List<Map.Entry<EntryId, Delivery>> seen = new ArrayList<>();
    long taken = list.forEach(from, to, filter, limit, (id, held) -> seen.add(Map.entry(id, held)));
    assertThat(taken).isEqualTo(seen.size());
    return seen;
  }
}
