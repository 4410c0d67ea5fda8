package io.sluice.broker.stream;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.StreamOperations.Caller;
import io.sluice.broker.stream.StreamOperations.NackKind;
import io.sluice.broker.stream.StreamOperations.Take;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Random;

/** Performs random operations. Against Redis it keeps to those that commands can express. */
final class Workload {
  private static final List<String> GROUPS = List.of("g", "h", "i");
  private static final List<String> CONSUMERS = List.of("a", "b", "c");

  private final Random random;
  private final RandomArguments draw;
  private final CoreStream core;
  private final StreamOperations target;
  private final boolean extended;

  /**
   * Idle times are multiples of this. For Redis it is so long that its real clock cannot matter.
   */
  private final long idleUnitMs;

  /** Trims are rare in some runs, so that their streams grow. */
  private final int trimOdds;

  private long nowMs = 1000;
  private boolean lastIdMovedBack;

  /** Draws arguments from what {@code core} holds, and makes the calls on {@code target}. */
  Workload(Random random, CoreStream core, StreamOperations target) {
    this.random = random;
    this.draw = new RandomArguments(random, core);
    this.core = core;
    this.target = target;
    this.extended = target instanceof ExtendedOperations;
    this.idleUnitMs = extended ? 3 : 3_600_000;
    this.trimOdds = draw.oneOf(List.of(1, 2, 12));
  }

  void step() {
    if (extended && draw.oneIn(3)) {
      nowMs += random.nextInt(9) - 3;
    }
    String group = draw.oneOf(GROUPS);
    EntryId lastBefore = core.stream().lastId();
    switch (random.nextInt(20)) {
      case 0, 1, 2, 3, 4 -> append();
      case 5 ->
          target.delete(draw.oneIn(4) ? core.stream().lastId() : draw.anyId(), draw.references());
      case 6 -> {
        if (draw.oneIn(trimOdds)) {
          trim();
        }
      }
      case 7 -> read();
      case 8 -> administer(group);
      default -> {
        if (core.group(group) != null) {
          consume(new Caller(group, draw.oneOf(CONSUMERS), nowMs));
        } else if (draw.oneIn(4)) {
          target.createGroup(group, draw.anyId(), readCount(2));
        }
      }
    }
    lastIdMovedBack |= lastBefore.isAfter(core.stream().lastId());
  }

  private void append() {
    int count = draw.oneIn(3) ? 1 + random.nextInt(9) : 1;
    if (target instanceof ExtendedOperations clocked && draw.oneIn(2)) {
      clocked.appendAt(nowMs, draw.entries(count));
    } else if (draw.oneIn(4)) {
      target.appendWithin(draw.newId().ms(), draw.fields());
    } else {
      EntryId first = draw.newId();
      target.append(first, draw.entries(RandomArguments.fitting(first, count)));
    }
  }

  private void trim() {
    // The model knows where nodes end only if their size in bytes plays no part. Redis's end
    // elsewhere once the last ID has moved back, as it keeps the deleted entries above that ID.
    boolean sameNodes =
        core.limits.maxBytes() == Integer.MAX_VALUE && (extended || !lastIdMovedBack);
    boolean approximate = draw.oneIn(2) && sameNodes;
    long limit =
        (approximate || extended) && draw.oneIn(2) ? 1 + random.nextInt(12) : Trim.NO_LIMIT;
    References references = draw.references();
    boolean byLength = draw.oneIn(2) && (extended || !redisMayStopShort(references));
    target.trim(
        byLength
            ? Trim.toLength(
                random.nextLong(core.stream().length() + 2), approximate, limit, references)
            : Trim.below(draw.anyId(), approximate, limit, references));
  }

  /**
   * Redis ends a trim to a length with the first node that holds more than the excess, even if
   * pending entries there kept it from reaching that length. The core carries on.
   */
  private boolean redisMayStopShort(References references) {
    return references == References.ONLY_IF_ACKED
        && core.limits.maxEntries() > 1
        && core.stream().groups().values().stream().anyMatch(group -> group.pending().count() > 0);
  }

  private void read() {
    target.range(
        draw.oneIn(4) ? EntryId.MIN : draw.anyId(),
        draw.oneIn(4) ? EntryId.MAX : draw.anyId(),
        draw.oneIn(2),
        take());
    if (target instanceof ExtendedOperations lookups) {
      lookups.contains(draw.anyId());
    }
  }

  private void administer(String group) {
    switch (random.nextInt(7)) {
      case 0 -> target.destroyGroup(group);
      case 1 -> target.createGroup(group, draw.anyId(), readCount(2));
      case 2 ->
          target.setId(
              draw.newId(),
              draw.oneIn(2)
                  ? OptionalLong.empty()
                  : OptionalLong.of(Math.max(0, core.stream().length() + random.nextInt(9) - 2)),
              draw.oneIn(2) ? EntryId.MIN : draw.anyId());
      case 3 -> rewindOverDeletedEntries();
      default -> {
        if (core.group(group) != null) {
          target.moveTo(group, draw.anyId(), readCount(0));
        }
      }
    }
  }

  /** The last ID may not pass the highest deleted one, so that has to be lowered first. */
  private void rewindOverDeletedEntries() {
    EntryId top = Objects.requireNonNullElse(core.stream().topId(), new EntryId(0, 1));
    target.setId(core.stream().lastId(), OptionalLong.empty(), new EntryId(0, 1));
    target.setId(top, OptionalLong.empty(), EntryId.MIN);
  }

  private void consume(Caller caller) {
    String group = caller.group();
    EntryId id = draw.likelyPendingId(group);
    EntryId start = draw.oneIn(2) ? EntryId.MIN : id;
    switch (random.nextInt(14)) {
      case 0, 1, 2, 3 -> target.readNew(caller, take(), draw.oneIn(5), dueAtMs());
      // Redis takes the highest ID to mean ">", and delivers new entries.
      case 4 ->
          target.readHistory(
              caller, !extended && start.equals(EntryId.MAX) ? EntryId.MIN : start, take());
      case 5, 6 -> target.ack(group, id, RandomArguments.fitting(id, 1 + random.nextInt(6)));
      case 7 -> target.ackAndDelete(group, id, draw.references());
      case 8 ->
          target.nack(
              group, id, draw.oneOf(List.of(NackKind.values())), random.nextInt(4), draw.oneIn(2));
      case 9, 10 -> target.claim(caller, draw.idsToClaim(group), claimTerms(), accepted());
      case 11 ->
          target.autoClaim(
              caller,
              start,
              new Take(1 + random.nextInt(4), accepted()),
              new ClaimTerms(
                  minIdleMs(), nowMs, dueAtMs(), draw.oneIn(2), OptionalLong.empty(), false));
      case 12 -> claimMatching(caller, start);
      default -> {
        if (draw.oneIn(3)) {
          target.deleteConsumer(group, caller.consumer());
        }
      }
    }
  }

  private void claimMatching(Caller caller, EntryId start) {
    if (target instanceof ExtendedOperations indexed) {
      String owner = draw.oneOf(CONSUMERS);
      boolean byOwner =
          draw.oneIn(2) && core.group(caller.group()).consumer(Name.of(owner)) != null;
      indexed.claimMatching(
          caller, start, minIdleMs(), dueAtMs(), byOwner ? owner : null, take(), dueAtMs());
    }
  }

  private ClaimTerms claimTerms() {
    return new ClaimTerms(
        minIdleMs(),
        nowMs - 2 * idleUnitMs * random.nextInt(3),
        dueAtMs(),
        draw.oneIn(2),
        draw.oneIn(4) ? OptionalLong.of(random.nextInt(5)) : OptionalLong.empty(),
        draw.oneIn(3));
  }

  private long minIdleMs() {
    return idleUnitMs * draw.oneOf(List.of(0, 0, 1, 3));
  }

  private long dueAtMs() {
    return extended && draw.oneIn(2) ? nowMs + random.nextInt(10) : Delivery.NEVER_DUE;
  }

  private long readCount(int excess) {
    long added = Math.max(0, Math.min(core.stream().entriesAdded(), 1000));
    return draw.oneIn(2) ? Group.UNKNOWN_READ_COUNT : random.nextLong(added + excess + 1);
  }

  private Take take() {
    return new Take(
        draw.oneIn(5) ? Integer.MAX_VALUE : random.nextInt(extended ? 0 : 1, 8), accepted());
  }

  private int accepted() {
    return extended && draw.oneIn(4) ? random.nextInt(4) : Integer.MAX_VALUE;
  }
}
