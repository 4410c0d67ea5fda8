package io.sluice.broker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Ask;
import io.sluice.broker.delivery.PolicyClaims;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.delivery.Settlement.Outcome;
import io.sluice.broker.stream.Claims;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Policy;
import io.sluice.broker.testing.Delivered;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyOrderTest extends PolicyFixture {
  @Test
  void aKeyStaysWithOneConsumerWhileAnyOfItIsInFlight() {
    publish("a1", "b1", "a2", "c1", "-1", "a3");
    assertThat(take("x", 1)).containsExactly("a1");
    assertThat(take("y")).containsExactly("b1", "c1", "-1");
    assertThat(take("x", 1)).containsExactly("a2");
    ack("a1");
    assertThat(take("y")).isEmpty();
    ack("a2");
    assertThat(take("y")).containsExactly("a3");
  }

  @Test
  void whatWaitsBehindItsKeyIsStillLag() {
    publish("a1", "a2", "a3", "b1");
    take("x", 1);
    take("y");
    assertThat(List.of(group().first().undelivered(), group().first().unacked()))
        .containsExactly(2L, 2L);
  }

  @Test
  void aFailureTakesBackTheLaterOnesAndOnlyItsKeyWaits() {
    setPolicy(2, 100, 100, true, "key");
    publish("a1", "a2", "b1", "a3");
    take("x");
    fail("a1");
    assertThat(ack("a2", "b1")).containsExactly(Outcome.STALE, Outcome.DONE);
    publish("a4", "b2");
    assertThat(take("y")).containsExactly("b2");
    rig.loop.advance(BACKOFF_MS);
    assertThat(take("y")).as("a retry goes alone").containsExactly("a1");
    ack("a1");
    assertThat(take("x")).containsExactly("a2", "a3", "a4");
    fail("a2", "a3");
    assertThat(values("topic.g.dlq")).as("being taken back cost no attempt").isEmpty();
    assertThat(group().first().pending().get(latest.get("a3").id()).failures().count()).isZero();
  }

  @Test
  void aPassedDeadlineFailsTheFirstOfAKeyAndALateAckCannotPassItsRetry() {
    publish("a1", "a2", "-1");
    take("slow");
    Delivered[] old = {latest.get("a1"), latest.get("a2"), latest.get("-1")};
    rig.loop.advance(DEADLINE_MS + BACKOFF_MS);
    assertThat(take("y")).containsExactlyInAnyOrder("a1", "-1");
    assertThat(settle(Settlement.ACK, old))
        .containsExactly(Outcome.STALE, Outcome.STALE, Outcome.DONE);
    assertThat(take("z")).isEmpty();
  }

  @Test
  void aFetchGetsNoMoreOfAKeyUntilItHasSettledWhatItHas() {
    publish("a1", "a2", "a3");
    Ask fetch = Ask.ofFetch(Name.of("shared"), 0);
    assertThat(take(fetch, 2)).containsExactly("a1", "a2");
    ack("a1");
    assertThat(take(fetch, 2)).isEmpty();
    ack("a2");
    assertThat(take(fetch, 2)).containsExactly("a3");
  }

  @Test
  void aSubscriberHoldsNoMoreOfAKeyThanItAskedFor() {
    publish("a1", "a2", "a3", "b1");
    Ask two = new Ask(Name.of("x"), 0, 2, true);
    assertThat(take(two, 9)).containsExactly("a1", "a2", "b1");
    ack("a1");
    assertThat(take(two, 9)).containsExactly("a3");
  }

  @Test
  void theOrderOutlastsARestart() {
    publish("a1", "b1", "a2", "b2", "c1");
    take("x", 2);
    take("y", 1);
    fail("b1");
    restart();
    assertThat(take("z")).isEmpty();
    ack("a1");
    assertThat(take("z")).containsExactly("a2");
    rig.loop.advance(BACKOFF_MS);
    assertThat(take("z")).containsExactly("b1");
  }

  @Test
  void aClaimTakesOnlyTheFirstOfAKeyAndTheRestComeBack() {
    publish("a1", "a2");
    take("x");
    List<EntryId> ids =
        List.of(latest.get("a2").id(), latest.get("a1").id(), latest.get("a2").id());
    Group group = group().first();
    List<Claims.Result> results =
        rig.call(
            () ->
                Claims.claim(
                    group,
                    Name.of("y"),
                    ids,
                    PolicyClaims.withDeadline(group, Name.of("y"), 0, 0, true, rig.loop.nowMs()),
                    rig.loop.nowMs(),
                    (entry, count) -> true));
    assertThat(results)
        .containsExactly(Claims.Result.HELD, Claims.Result.CLAIMED, Claims.Result.HELD);
    assertThat(ack("a1", "a2")).containsExactly(Outcome.STALE, Outcome.STALE);
    assertThat(take("x")).isEmpty();
  }

  @Test
  void aGroupMayOrderByAnotherFieldOrByNone() {
    setPolicy(10, 100, 100, true, "n");
    publish("a1", "b1", "a2");
    take("x", 1);
    assertThat(take("y")).containsExactly("a2");
    setPolicy(10, 100, 100, false, "n");
    assertThat(take("y")).containsExactly("b1");
  }

  @Test
  void aStuckKeyHoldsUpOthersOnlyAtTheBound() {
    setPolicy(10, 100, 3, true, "key");
    publish("a1", "a2", "b1", "a3", "b2", "a4", "b3");
    take("x", 1);
    assertThat(take("y")).containsExactly("b1", "b2");
    take("x", 1);
    assertThat(take("y")).containsExactly("b3");
  }

  @Test
  void noMoreAreInFlightThanTheCap() {
    setPolicy(10, 2, 100, true, "key");
    publish("a1", "-1", "b1");
    assertThat(take("x")).containsExactly("a1", "-1");
    assertThat(take("y")).isEmpty();
    ack("-1");
    assertThat(take("y")).containsExactly("b1");
  }

  @Test
  void aConsumerThatJoinsGetsAShareOfKeysThatAreNeverIdle() {
    List<String> keys = List.of("a", "b", "c", "d", "e", "f", "g", "h");
    publish(
        batchOf(
            IntStream.range(0, 400)
                .boxed()
                .flatMap(n -> keys.stream().map(key -> key + n))
                .toList()));
    ArrayDeque<String> busy = new ArrayDeque<>(take("busy", 32));
    int newcomerDid = 0;
    for (int round = 0; round < 200; round++) {
      ack(busy.remove());
      // The one that was waiting is served first.
      List<String> taken = take("newcomer", 1);
      busy.addAll(take("busy", 1));
      newcomerDid += ack(taken.toArray(String[]::new)).size();
    }
    assertThat(newcomerDid).isGreaterThan(150);
  }

  @Test
  void fetchesShareAFewKeysEvenUnderOneName() {
    publish(
        batchOf(
            IntStream.range(0, 50)
                .boxed()
                .flatMap(n -> Stream.of("a", "b", "c", "d").map(key -> key + n))
                .toList()));
    Ask fetch = Ask.ofFetch(Name.of("shared"), 0);
    List<String> first = take(fetch, 4);
    assertThat(take(fetch, 4)).isEmpty();
    ack(first.toArray(String[]::new));
    assertThat(take(fetch, 4)).containsExactly("a1", "b1", "a2", "b2");
    assertThat(take(fetch, 4)).containsExactly("c1", "d1", "c2", "d2");
  }

  @Test
  void idleNamesGoAndOneThatHoldsSomethingStays() {
    publish("a1", "b1");
    take("idle", 1);
    ack("a1");
    take(new Ask(Name.of("working"), 12 * 3_600_000, 1, false), 1);
    rig.loop.advance(Policy.DEFAULT.consumerExpiryMs() - 1);
    assertThat(group().first().consumers()).hasSize(2);
    rig.loop.advance(Policy.DEFAULT.consumerExpiryMs() / 8);
    assertThat(group().first().consumers().keySet()).containsExactly(Name.of("working"));
  }

  @Test
  void theMemoryOfABurstComesBack() {
    group();
    publish(batchOf(IntStream.range(0, 20_000).mapToObj(n -> "k" + n + "x1").toList()));
    long before = rig.engine.budget().usedBytes();
    List<String> taken = take("x", 20_000);
    ack(taken.subList(1, taken.size()).toArray(String[]::new));
    assertThat(rig.engine.budget().usedBytes() - before).isGreaterThan(1_000_000);
    rig.loop.advance(10_000);
    assertThat(rig.engine.budget().usedBytes() - before).isLessThan(5_000);
    publish("k0x2");
    assertThat(take("y")).isEmpty();
  }
}
