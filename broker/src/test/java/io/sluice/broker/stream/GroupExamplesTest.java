package io.sluice.broker.stream;

import static io.sluice.broker.stream.Examples.NOW;
import static io.sluice.broker.stream.Examples.by;
import static io.sluice.broker.stream.Examples.id;
import static io.sluice.broker.stream.Examples.ids;
import static io.sluice.broker.stream.Examples.streamOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Claims.Result;
import io.sluice.broker.stream.Deletions.AckedDeletion;
import io.sluice.broker.stream.Deletions.Fate;
import io.sluice.broker.stream.StreamOperations.Caller;
import io.sluice.broker.stream.StreamOperations.NackKind;
import io.sluice.broker.stream.StreamOperations.Take;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/** Edge cases of consumer groups. */
class GroupExamplesTest {
  private CoreStream core = streamOf(5);

  @Test
  void lagLeavesOutADeletedEntryAheadOfTheGroup() {
    core = streamOf(4);
    read("a", 1);
    core.delete(id("3-0"), References.KEEP);
    assertThat(info()).isEqualTo("consumers 1, pending 1, at 1-0, read 1, lag 2");
    assertThat(read("a", 9)).isEqualTo("[[2-0, [f, v]], [4-0, [f, v]]]");
    assertThat(info()).isEqualTo("consumers 1, pending 3, at 4-0, read 4, lag 0");
  }

  @Test
  void lagFollowsAMoveThatLeavesTheReadCountBehind() {
    read("a", 1);
    core.moveTo("g", id("4-0"), core.group("g").entriesRead());
    assertThat(info()).isEqualTo("consumers 1, pending 1, at 4-0, read 1, lag 1");
    assertThat(read("a", 9)).isEqualTo("[[5-0, [f, v]]]");
    assertThat(info()).isEqualTo("consumers 1, pending 2, at 5-0, read 2, lag 0");
  }

  @Test
  void aNewGroupsReadCountIsCappedAtTheEntriesAdded() {
    core = streamOf(3);
    assertThat(core.createGroup("g", EntryId.MIN, 999)).isFalse();
    assertThat(core.destroyGroup("g")).isTrue();
    assertThat(core.createGroup("g", EntryId.MIN, 999)).isTrue();
    assertThat(info()).isEqualTo("consumers 0, pending 0, at 0-0, read 3, lag 3");
    read("a", 2);
    assertThat(info()).isEqualTo("consumers 1, pending 2, at 2-0, read 2, lag 1");
  }

  @Test
  void lagLeavesOutTrimmedEntries() {
    core.trim(Trim.toLength(2, false, Trim.NO_LIMIT, References.KEEP));
    assertThat(core.group("g").lag()).isEqualTo(2);
  }

  @Test
  void aReadWithoutAckCountsAsReadAndLeavesNothingPending() {
    core.readNew(by("a"), Take.upTo(2), true, Delivery.NEVER_DUE);
    assertThat(info()).isEqualTo("consumers 1, pending 0, at 2-0, read 2, lag 3");
  }

  @Test
  void aReadThatFindsNothingStillMakesItsConsumer() {
    core = streamOf(0);
    assertThat(core.readHistory(by("a"), EntryId.MIN, Take.ALL).reply()).hasToString("[]");
    assertThat(info()).isEqualTo("consumers 1, pending 0, at 0-0, read -1, lag 0");
    assertThat(read("b", 9)).isEqualTo("[]");
    assertThat(info()).isEqualTo("consumers 2, pending 0, at 0-0, read -1, lag 0");
  }

  @Test
  void aTrimmedEntryStaysPendingAndReadsBackWithNoFields() {
    core = streamOf(2);
    read("a", 2);
    core.trim(Trim.toLength(1, false, Trim.NO_LIMIT, References.KEEP));
    assertThat(core.readHistory(by("a"), EntryId.MIN, Take.ALL).reply())
        .hasToString("[[1-0, null], [2-0, [f, v]]]");
    assertThat(pending()).containsExactly("1-0 a x1 at 1000", "2-0 a x2 at 1000");
    assertThat(core.ack("g", id("1-0"), 1)).isEqualTo(1);
    assertThat(pending()).containsExactly("2-0 a x2 at 1000");
  }

  @Test
  void aHistoryReadIsAnotherDelivery() {
    read("a", 2);
    core.readHistory(new Caller("g", "a", 1500), id("1-0"), Take.ALL);
    assertThat(pending()).containsExactly("1-0 a x1 at 1000", "2-0 a x2 at 1500");
  }

  @Test
  void deletingAConsumerDropsWhatItHeldForGood() {
    core = streamOf(1);
    read("a", 1);
    assertThat(core.deleteConsumer("g", "a")).isEqualTo(1);
    assertThat(autoClaim(EntryId.MIN, 100, 0)).isEqualTo("[null, [], []]");
    assertThat(read("b", 9)).isEqualTo("[]");
    assertThat(core.stream().length()).isEqualTo(1);
  }

  @Test
  void anAckedDeleteWaitsForEveryGroupToReachAndAckTheEntry() {
    assertThat(core.delete(id("1-0"), References.ONLY_IF_ACKED)).isEqualTo(Fate.STILL_REFERENCED);
    read("a", 1);
    assertThat(core.delete(id("1-0"), References.ONLY_IF_ACKED)).isEqualTo(Fate.STILL_REFERENCED);
    core.ack("g", id("1-0"), 1);
    assertThat(core.delete(id("1-0"), References.ONLY_IF_ACKED)).isEqualTo(Fate.DELETED);
  }

  @Test
  void ackAndDeleteAnswersForThePendingListAndNotForTheLog() {
    read("a", 2);
    core.delete(id("1-0"), References.KEEP);
    assertThat(core.ackAndDelete("g", id("1-0"), References.KEEP))
        .isEqualTo(new AckedDeletion(Fate.DELETED, false));
    assertThat(core.ackAndDelete("g", id("2-0"), References.KEEP))
        .isEqualTo(new AckedDeletion(Fate.DELETED, true));
    assertThat(core.ackAndDelete("g", id("3-0"), References.KEEP))
        .isEqualTo(new AckedDeletion(Fate.MISSING, false));
    assertThat(core.contains(id("3-0"))).isTrue();
  }

  @Test
  void eachKindOfNackSetsItsOwnCount() {
    read("a", 4);
    core.nack("g", id("1-0"), NackKind.SILENT, 0, false);
    core.nack("g", id("2-0"), NackKind.FAIL, 0, false);
    core.nack("g", id("3-0"), NackKind.FATAL, 0, false);
    core.nack("g", id("4-0"), NackKind.SET_COUNT, 7, false);
    assertThat(pending()).containsExactly("1-0 x0", "2-0 x1", "3-0 x9223372036854775807", "4-0 x7");
  }

  @Test
  void aForcedNackNeedsALiveEntry() {
    assertThat(core.nack("g", id("1-0"), NackKind.FAIL, 0, false)).isFalse();
    assertThat(core.nack("g", id("9-0"), NackKind.FAIL, 0, true)).isFalse();
    assertThat(core.nack("g", id("1-0"), NackKind.FAIL, 0, true)).isTrue();
    assertThat(pending()).containsExactly("1-0 x0");
  }

  @Test
  void aClaimTakesIdleEntriesOnceAndDropsDeletedOnes() {
    read("a", 2);
    core.delete(id("2-0"), References.KEEP);
    List<Result> results =
        Claims.claim(
            core.group("g"),
            Name.of("b"),
            ids("1-0", "1-0", "2-0", "3-0"),
            ClaimTerms.redelivery(50, 1050, Delivery.NEVER_DUE),
            1050,
            (entry, count) -> true);
    assertThat(results)
        .containsExactly(Result.CLAIMED, Result.NOT_IDLE, Result.DELETED, Result.NOT_PENDING);
    assertThat(pending()).containsExactly("1-0 b x2 at 1050");
  }

  @Test
  void aClaimsTermsSetTheTimeAndTheCountAndForceOnlyLiveEntries() {
    read("a", 2);
    core.claim(
        by("b"), ids("1-0"), new ClaimTerms(0, 400, 0, false, OptionalLong.empty(), false), 9);
    core.claim(
        by("b"),
        ids("2-0", "3-0", "9-0"),
        new ClaimTerms(0, 500, 0, true, OptionalLong.of(7), true),
        9);
    assertThat(pending()).containsExactly("1-0 b x1 at 400", "2-0 b x7 at 500", "3-0 b x7 at 500");
  }

  @Test
  void anAutoClaimCountsDeletedEntriesAndSaysWhereToCarryOn() {
    read("a", 4);
    core.delete(id("2-0"), References.KEEP);
    assertThat(autoClaim(EntryId.MIN, 2, 0)).isEqualTo("[3-0, [1-0], [2-0]]");
    assertThat(autoClaim(id("3-0"), 2, 0)).isEqualTo("[null, [3-0, 4-0], []]");
  }

  @Test
  void anAutoClaimLooksAtTenEntriesForEachThatItMayTake() {
    core = streamOf(12);
    read("a", 12);
    assertThat(autoClaim(EntryId.MIN, 1, 50)).isEqualTo("[11-0, [], []]");
  }

  private String read(String consumer, int count) {
    return core.readNew(by(consumer), Take.upTo(count), false, Delivery.NEVER_DUE)
        .reply()
        .toString();
  }

  private String autoClaim(EntryId start, int count, long minIdleMs) {
    ClaimTerms terms = ClaimTerms.redelivery(minIdleMs, NOW, Delivery.NEVER_DUE);
    return core.autoClaim(by("b"), start, Take.upTo(count), terms).reply().toString();
  }

  private String info() {
    Group group = core.group("g");
    return "consumers %d, pending %d, at %s, read %d, lag %d"
        .formatted(
            group.consumers().size(),
            group.pending().count(),
            group.position(),
            group.entriesRead(),
            group.lag());
  }

  private List<String> pending() {
    List<String> rows = new ArrayList<>();
    core.group("g")
        .pending()
        .forEach(
            EntryId.MIN,
            EntryId.MAX,
            PendingFilter.ALL,
            Long.MAX_VALUE,
            (id, held) ->
                rows.add(
                    held.owner() == null
                        ? id + " x" + held.count()
                        : "%s %s x%d at %d"
                            .formatted(
                                id, held.owner().name(), held.count(), held.deliveredAtMs())));
    return rows;
  }
}
