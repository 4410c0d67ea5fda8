package io.sluice.broker.stream;

import static io.sluice.broker.stream.Examples.by;
import static io.sluice.broker.stream.Examples.id;
import static io.sluice.broker.stream.Examples.ids;
import static io.sluice.broker.stream.Examples.streamOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Deletions.Fate;
import io.sluice.broker.stream.StreamOperations.Take;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/** Edge cases of IDs, deletions, trims and ranges. */
class EntryExamplesTest {
  private static final String TOP = "18446744073709551615";

  @Test
  void anIdMustBeAboveZeroAndAboveTheLastEvenIfThatIsDeleted() {
    CoreStream core = streamOf(1);
    assertThat(core.delete(id("1-0"), References.KEEP)).isEqualTo(Fate.DELETED);
    assertThat(core.delete(id("1-0"), References.KEEP)).isEqualTo(Fate.MISSING);
    assertThat(core.stream().checkAppend(id("0-0"))).isEqualTo(IdRefusal.ZERO);
    assertThat(core.stream().checkAppend(id("1-0"))).isEqualTo(IdRefusal.NOT_ABOVE_LAST);
    assertThat(core.stream().checkAppend(id("1-1"))).isNull();
  }

  @Test
  void automaticIdsRiseWhenTheClockStallsOrGoesBack() {
    Stream stream = streamOf(5).stream();
    assertThat(stream.nextId(6, 1)).hasToString("6-0");
    assertThat(stream.nextId(5, 1)).hasToString("5-1");
    assertThat(stream.nextId(2, 1)).hasToString("5-1");
  }

  @Test
  void anAutomaticSequenceStaysInItsMillisecond() {
    CoreStream core = streamOf(0);
    assertThat(core.appendWithin(0, Examples.FIELDS)).hasToString("0-1");
    core.append(id("1526919030474-55"), List.of(Examples.FIELDS));
    assertThat(core.appendWithin(1526919030474L, Examples.FIELDS)).hasToString("1526919030474-56");
    assertThat(core.appendWithin(1526919030473L, Examples.FIELDS)).isNull();
  }

  @Test
  void idsRunOutFirstInAMillisecondAndThenAltogether() {
    CoreStream core = streamOf(0);
    core.append(id("5-18446744073709551614"), List.of(Examples.FIELDS));
    assertThat(core.stream().nextId(5, 2)).hasToString("6-0");
    assertThat(core.appendAt(5, List.of(Examples.FIELDS))).hasToString("5-" + TOP);
    assertThat(core.stream().nextIdWithin(5)).isNull();
    core.append(id(TOP + "-" + TOP), List.of(Examples.FIELDS));
    assertThat(core.stream().nextId(5, 1)).isNull();
    assertThat(core.stream().checkAppend(id("9-0"))).isEqualTo(IdRefusal.EXHAUSTED);
  }

  @Test
  void fieldsKeepTheirOrderAndTheirRepeats() {
    CoreStream core = streamOf(1);
    core.appendAt(2, List.of(List.of("z", "1", "a", "", "z", "3")));
    assertThat(core.range(EntryId.MIN, EntryId.MAX, false, Take.ALL).reply())
        .hasToString("[[1-0, [f, v]], [2-0, [z, 1, a, , z, 3]]]");
  }

  @Test
  void aRangeIncludesBothEndsAndTakesThemLowFirstInEitherDirection() {
    CoreStream core = streamOf(5);
    assertThat(core.range(id("3-0"), id("4-0"), false, Take.ALL).reply())
        .hasToString("[[3-0, [f, v]], [4-0, [f, v]]]");
    assertThat(core.range(id("3-0"), id("4-0"), true, Take.upTo(1)).reply())
        .hasToString("[[4-0, [f, v]]]");
    assertThat(core.range(id("4-0"), id("3-0"), true, Take.ALL).reply()).hasToString("[]");
  }

  @Test
  void theFirstAndTopIdsSkipDeletedEntriesAndANodeGoesWithItsLastEntry() {
    CoreStream core = streamOf(5);
    ids("1-0", "5-0").forEach(id -> core.delete(id, References.KEEP));
    Stream stream = core.stream();
    assertThat(List.of(stream.firstId(), stream.topId(), stream.lastId(), stream.maxDeletedId()))
        .hasToString("[2-0, 4-0, 5-0, 5-0]");
    assertThat(stream.nodeCount()).isEqualTo(2);
    core.delete(id("4-0"), References.KEEP);
    assertThat(stream.nodeCount()).isEqualTo(1);
  }

  @Test
  void setIdRefusesToPassALiveEntryAndLeavesUnnamedCountersAlone() {
    CoreStream core = streamOf(3);
    core.delete(id("1-0"), References.KEEP);
    assertThat(core.setId(id("2-0"), OptionalLong.empty(), EntryId.MIN))
        .isEqualTo(IdRefusal.BELOW_TOP_ENTRY);
    assertThat(core.setId(id("9-0"), OptionalLong.empty(), EntryId.MIN)).isNull();
    assertThat(core.stream().nextId(1, 1)).hasToString("9-1");
    assertThat(core.stream().entriesAdded()).isEqualTo(3);
    assertThat(core.stream().maxDeletedId()).hasToString("1-0");
  }

  @Test
  void theCountOfEntriesAddedIsUnsigned() {
    CoreStream core = streamOf(2);
    core.setId(id("2-0"), OptionalLong.of(Long.MAX_VALUE), EntryId.MIN);
    core.appendAt(3, List.of(Examples.FIELDS));
    assertThat(core.setId(id("4-0"), OptionalLong.empty(), EntryId.MIN)).isNull();
    assertThat(core.stream().createGroup(Name.of("h"), EntryId.MIN, 5).entriesRead()).isEqualTo(5);
    assertThat(core.stream().createGroup(Name.of("i"), EntryId.MIN, -1).entriesRead())
        .isEqualTo(-1);
  }

  @Test
  void aDeletedIdCanBeUsedAgainOnceTheLastIdMovesBack() {
    CoreStream core = streamOf(2);
    core.delete(id("2-0"), References.KEEP);
    core.setId(id("2-0"), OptionalLong.empty(), id("0-1"));
    assertThat(core.setId(id("1-0"), OptionalLong.empty(), EntryId.MIN)).isNull();
    core.append(id("1-5"), List.of(List.of("f", "new")));
    core.thaw(core.freeze());
    assertThat(core.range(id("1-1"), id("1-9"), false, Take.ALL).reply())
        .hasToString("[[1-5, [f, new]]]");
  }

  @Test
  void anApproximateTrimDropsOnlyWholeNodes() {
    assertThat(streamOf(8).trim(Trim.toLength(3, false, Trim.NO_LIMIT, References.KEEP)))
        .isEqualTo(5);
    assertThat(streamOf(8).trim(Trim.toLength(3, true, Trim.NO_LIMIT, References.KEEP)))
        .isEqualTo(3);
    assertThat(streamOf(8).trim(Trim.below(id("6-0"), false, Trim.NO_LIMIT, References.KEEP)))
        .isEqualTo(5);
    assertThat(streamOf(8).trim(Trim.below(id("6-0"), true, Trim.NO_LIMIT, References.KEEP)))
        .isEqualTo(3);
  }

  @Test
  void aLimitedTrimCarriesOnWhereItStopped() {
    CoreStream core = streamOf(8);
    Trim trim = Trim.toLength(0, true, 5, References.KEEP);
    assertThat(List.of(core.trim(trim), core.trim(trim), core.trim(trim)))
        .containsExactly(3L, 5L, 0L);
    assertThat(core.stream().maxDeletedId()).hasToString("0-0");
  }

  @Test
  void anApproximateTrimOfAckedEntriesEmptiesTheStream() {
    CoreStream core = streamOf(3);
    core.readNew(by("a"), Take.ALL, true, Delivery.NEVER_DUE);
    assertThat(core.trim(Trim.toLength(0, true, 10_000, References.ONLY_IF_ACKED))).isEqualTo(3);
    assertThat(core.stream().length()).isZero();
  }

  @Test
  void anExactTrimOfAckedEntriesLooksPastANodeOfPendingOnes() {
    CoreStream core = streamOf(5);
    core.readNew(by("a"), Take.ALL, false, Delivery.NEVER_DUE);
    core.ack("g", id("4-0"), 1);
    assertThat(core.trim(Trim.toLength(4, false, Trim.NO_LIMIT, References.ONLY_IF_ACKED)))
        .isEqualTo(1);
    assertThat(core.contains(id("4-0"))).isFalse();
  }

  @Test
  void aNodeEmptiedByADeleteAndThenATrimIsGoneAfterAThaw() {
    CoreStream core = streamOf(2);
    core.delete(id("2-0"), References.KEEP);
    assertThat(core.trim(Trim.below(id("2-0"), false, Trim.NO_LIMIT, References.KEEP)))
        .isEqualTo(1);
    core.thaw(core.freeze());
    Stream stream = core.stream();
    assertThat(
            Arrays.asList(
                stream.length(),
                stream.nodeCount(),
                stream.lastId(),
                stream.maxDeletedId(),
                stream.entriesAdded(),
                stream.firstId(),
                stream.topId()))
        .hasToString("[0, 0, 2-0, 2-0, 2, null, null]");
  }
}
