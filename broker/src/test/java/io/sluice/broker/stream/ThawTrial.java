package io.sluice.broker.stream;

import static io.sluice.broker.stream.Examples.NOW;
import static io.sluice.broker.stream.Lockstep.requireEqual;

import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.IdempotentIds.Token;
import io.sluice.broker.stream.IdempotentIds.Use;
import io.sluice.broker.stream.IdempotentIds.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/** Checks that any bytes are either refused at no cost, or thaw into a stream that works. */
final class ThawTrial {
  static final NodeLimits LIMITS = new NodeLimits(4, 200);

  /** A few bytes can make millions of entries pending, and some operations list them all. */
  private static final long MAX_PENDING_TO_WORK_ON = 2L * Character.MAX_VALUE;

  private ThawTrial() {}

  /** Tells whether the bytes thawed. */
  static boolean thawsAndWorks(byte[] frozen, Random random) {
    CoreStream core = new CoreStream(LIMITS, Effects.IGNORED);
    List<Long> charged = List.of(core.total.bytes(), core.total.reservedBytes());
    try {
      core.thaw(frozen);
    } catch (MalformedBytes refused) {
      requireEqual(List.of(core.total.bytes(), core.total.reservedBytes()), charged);
      return false;
    }
    List<Object> thawed = Contents.of(core.stream());
    Stream copy = new CoreStream(LIMITS, Effects.IGNORED).stream();
    FrozenStream.copy(core.stream(), copy);
    checkRangesAgreeWithLength(core.stream());
    checkSurvivesFreezing(core);

    work(core, random);

    checkRangesAgreeWithLength(core.stream());
    checkSurvivesFreezing(core);
    // Only now, so that it also shows that the copy shares nothing with its source.
    requireEqual(Contents.of(copy), thawed);
    return true;
  }

  private static void work(CoreStream core, Random random) {
    Stream stream = core.stream();
    if (stream.hasIdempotentIds()) {
      checkIdempotentIds(stream.idempotentIds(), random);
    }
    long pending = 0;
    for (Group group : stream.groups().values()) {
      pending += group.pending().count();
      if (random.nextBoolean()) {
        checkIdleReads(group);
      }
    }
    Workload workload = new Workload(random, core, core);
    for (int step = 0; step < 30 && pending <= MAX_PENDING_TO_WORK_ON; step++) {
      workload.step();
    }
  }

  private static void checkSurvivesFreezing(CoreStream core) {
    CoreStream again = new CoreStream(LIMITS, Effects.IGNORED);
    again.thaw(core.freeze());
    requireEqual(Contents.of(again.stream()), Contents.of(core.stream()));
  }

  private static void checkRangesAgreeWithLength(Stream stream) {
    Visits forward = new Visits(Integer.MAX_VALUE);
    Visits backward = new Visits(Integer.MAX_VALUE);
    Ranges.forward(stream, EntryId.MIN, EntryId.MAX, Long.MAX_VALUE, forward);
    Ranges.backward(stream, EntryId.MIN, EntryId.MAX, Long.MAX_VALUE, backward);
    Collections.reverse(backward.entries);
    requireEqual(forward.ids, forward.ids.stream().distinct().sorted().toList());
    requireEqual((long) forward.ids.size(), stream.length());
    requireEqual(backward.entries, forward.entries);
  }

  private static void checkIdempotentIds(IdempotentIds ids, Random random) {
    for (Use use : List.copyOf(ids.uses())) {
      if (use.atMs() >= 0) {
        requireEqual(ids.find(use.token(), 0), use.entry());
      }
    }
    Use fresh = new Use(new Token(Name.of("p"), Name.of("t")), new EntryId(7, 7), NOW);
    ids.remember(fresh);
    requireEqual(ids.find(fresh.token(), NOW), fresh.entry());
    if (random.nextBoolean()) {
      ids.setWindow(new Window(1, 1));
      requireEqual(List.copyOf(ids.uses()), List.of());
    }
  }

  /** A read with no least idle time takes every live pending entry, the longest idle first. */
  private static void checkIdleReads(Group group) {
    Visits live = new Visits(Integer.MAX_VALUE);
    Ranges.forward(group.stream(), EntryId.MIN, EntryId.MAX, Long.MAX_VALUE, live);
    List<EntryId> expected =
        live.ids.stream().filter(id -> group.pending().get(id) != null).toList();
    long sinceMs =
        expected.stream()
            .mapToLong(id -> Math.max(0, group.pending().get(id).deliveredAtMs()))
            .min()
            .orElse(Long.MAX_VALUE);
    requireEqual(IdleReads.idleSinceMs(group, Long.MAX_VALUE), sinceMs);

    List<EntryId> taken = new ArrayList<>();
    List<Long> idleTimes = new ArrayList<>();
    IdleReads.read(
        group,
        Name.of("c"),
        0,
        Long.MAX_VALUE,
        NOW,
        (entry, idleMs, deliveries) -> taken.add(entry.id()) && idleTimes.add(idleMs));
    requireEqual(taken.stream().sorted().toList(), expected);
    requireEqual(idleTimes, idleTimes.stream().sorted(Comparator.reverseOrder()).toList());
  }
}
