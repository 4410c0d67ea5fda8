package io.sluice.broker.history;

import static io.sluice.broker.history.Handling.Answer.ACCEPTED;
import static io.sluice.broker.history.Handling.Answer.STALE;
import static io.sluice.broker.history.Handling.Answer.UNKNOWN;
import static io.sluice.broker.history.Handling.Verdict.ABANDON;
import static io.sluice.broker.history.Handling.Verdict.FAIL;
import static io.sluice.broker.history.Handling.Verdict.RELEASE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.history.Handling.Verdict;
import io.sluice.broker.history.Violation.Rule;
import io.sluice.client.MessageId;
import io.sluice.client.SendResult;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Shows that each check can fail, and that its nearest lawful neighbour passes. */
class HistoryCheckerTest {
  @Test
  void aConfirmedMessageIsStoredOnceUnderItsId() {
    passes(bothAcked());
    breaks(Rule.STORED_ONCE, "as it was confirmed", bothAcked().with(s -> s.stored.remove(1)));
    breaks(
        Rule.STORED_ONCE,
        "as it was confirmed",
        bothAcked().with(s -> s.stored.set(1, Story.message("b", 99))));
    breaks(Rule.STORED_ONCE, "twice", bothAcked().with(s -> s.stored.add(Story.message("b", 99))));
    breaks(Rule.STORED_ONCE, "Nobody sent", bothAcked().with(s -> s.sends.remove(1)));
    passes(bothAcked().with(s -> s.sends.add(new History.Send("p", "c", "k", 0, 5, 6, null))));
  }

  @Test
  void sendsAreStoredInOrderUnlessTheyRace() {
    breaks(Rule.STORED_IN_ORDER, "overtaken", firstSentBy("p", 500, 0));
    passes(firstSentBy("other", 500, 0));
    breaks(Rule.STORED_IN_ORDER, "overtaken", firstSentBy("other", 2_000_000, 0));
  }

  @Test
  void aDelayedMessageIsNotStoredEarly() {
    passes(firstSentBy("p", 500, 9_000));
    breaks(Rule.DELAY, "before its time", firstSentBy("p", 500, 20_000));
  }

  @Test
  void aKeyThatMovesWithinAMillisecondKeepsItsOrder() {
    List<History.Stored> key =
        List.of(
            new History.Stored("a", "k", new MessageId(1, 1, 0)),
            new History.Stored("b", "k", new MessageId(1, 2, 5)),
            new History.Stored("c", "k", new MessageId(0, 2, 0)));
    assertThat(StoredOrder.byKey(List.of(key.get(2), key.get(0), key.get(1))))
        .containsEntry("k", key);
  }

  @Test
  void everyMessageIsFinishedOnce() {
    breaks(Rule.FINISHED, "neither", new Story("a"));
    breaks(Rule.FINISHED, "neither", fetched("a").give(FAIL, "a", 2, 3));
    breaks(Rule.FINISHED, "neither", fetched("a").succeed("a", 2, 20, STALE));
    breaks(
        Rule.FINISHED,
        "neither",
        fetched("a")
            .succeed("a", 2, 3, UNKNOWN)
            .fetch("y", 20)
            .attempt(2, 1)
            .give(RELEASE, "a", 20, 21));
    breaks(Rule.FINISHED, "twice", bothAcked().deadLetter("b", 2, 9));
    breaks(Rule.FINISHED, "left over", bothAcked().with(s -> s.unfinished = 1));
    breaks(Rule.FINISHED, "not in the topic", bothAcked().succeed("c", 6, 7, ACCEPTED));
    breaks(
        Rule.FINISHED,
        "after it was finished",
        bothAcked().xreadgroup("y", 20).give(ABANDON, "b", 20, 21));
    breaks(
        Rule.FINISHED,
        "not of the last",
        fetched("a")
            .succeed("a", 2, 30, ACCEPTED)
            .fetch("y", 20)
            .attempt(2, 1)
            .give(FAIL, "a", 20, 21));
  }

  @Test
  void aDeadLetterWasAskedForOrHasUsedUpItsAttempts() {
    passes(fetched("a").give(Verdict.DEAD_LETTER, "a", 2, 3).deadLetter("a", 1, 4));
    passes(failedOnce().attempt(2, 1).give(FAIL, "a", 4, 5).deadLetter("a", 2, 6));
    breaks(Rule.DEAD_LETTER, "wrong attempt", failedOnce().deadLetter("a", 1, 4));
    breaks(Rule.DEAD_LETTER, "nobody had", failedOnce().deadLetter("a", 2, 30));
    passes(failedOnce().fault("x", 5).deadLetter("a", 2, 30));
    breaks(
        Rule.DEAD_LETTER,
        "after its last",
        failedOnce().attempt(3, 2).succeed("a", 4, 5, ACCEPTED));
  }

  @Test
  void aDeliveryLastsUntilSomethingEndsIt() {
    breaks(
        Rule.DELIVERY,
        "refused",
        fetched("a")
            .succeed("a", 2, 3, STALE)
            .fetch("y", 20)
            .attempt(2, 1)
            .succeed("a", 20, 21, ACCEPTED));
    breaks(
        Rule.DELIVERY,
        "came again",
        fetched("a").succeed("a", 2, 3, UNKNOWN).attempt(2, 0).succeed("a", 4, 5, ACCEPTED));
    breaks(Rule.DELIVERY, "handled twice", failedOnce().succeed("a", 4, 5, ACCEPTED));
  }

  @Test
  void failuresAreCountedExactly() {
    breaks(Rule.DELIVERY, "miscounted", failedOnce().attempt(2, 0).succeed("a", 4, 5, ACCEPTED));
    breaks(
        Rule.DELIVERY,
        "miscounted",
        fetched("a").give(RELEASE, "a", 2, 3).attempt(2, 1).succeed("a", 4, 5, ACCEPTED));
    breaks(Rule.DELIVERY, "more failures", fetched("a").attempt(1, 1).succeed("a", 2, 3, ACCEPTED));
  }

  @Test
  void workMayRepeatButTheAcksThatCountAreInOrder() {
    passes(lostBothAcks().attempt(2, 0).succeed("a", 7, 8, UNKNOWN).succeed("b", 8, 9, UNKNOWN));
    breaks(
        Rule.ORDER,
        "counted out of order",
        lostBothAcks().attempt(2, 0).succeed("a", 7, 8, UNKNOWN));
  }

  @Test
  void noHandlerSkipsAhead() {
    breaks(
        Rule.ORDER,
        "ahead",
        fetched("a", "b").succeed("b", 2, 3, ACCEPTED).succeed("a", 3, 4, ACCEPTED));
    // Even though the early one comes to nothing, and all that counts is in order.
    breaks(
        Rule.ORDER,
        "ahead",
        fetched("a", "b")
            .give(FAIL, "a", 2, 3)
            .give(RELEASE, "b", 3, 4)
            .attempt(2, 1)
            .succeed("a", 4, 5, ACCEPTED)
            .attempt(2, 0)
            .succeed("b", 5, 6, ACCEPTED));
    passes(rejectedFirst().deadLetter("a", 1, 4));
    breaks(Rule.ORDER, "ahead", rejectedFirst().deadLetter("a", 1, 7));
  }

  @Test
  void twoConsumersShareAKeyOnlyAfterADeadline() {
    breaks(Rule.AT_ONCE, "Two", overlapAt(fetched("a").succeed("a", 2, 30, STALE), 11));
    passes(overlapAt(fetched("a").succeed("a", 2, 30, STALE), 13));
    breaks(
        Rule.AT_ONCE,
        "Two",
        overlapAt(new Story("a").xreadgroup("x", 2).give(ABANDON, "a", 2, 3), 5));
  }

  @Test
  void aLostConnectionExcusesOnlyItsOwnSubscription() {
    passes(overlapAt(slowSubscriber().fault("x", 4), 5));
    passes(overlapAt(slowSubscriber().fault(null, 4), 5));
    breaks(Rule.AT_ONCE, "Two", overlapAt(slowSubscriber().fault("z", 4), 5));
    breaks(Rule.AT_ONCE, "Two", overlapAt(slowSubscriber().fault("x", 6), 5));
    breaks(
        Rule.AT_ONCE, "Two", overlapAt(fetched("a").succeed("a", 2, 30, STALE).fault(null, 4), 5));
  }

  @Test
  void aClaimExcusesTheConsumerThatLostTheKey() {
    passes(slowSubscriber().claim("y", 5, "a").attempt(2, 1).succeed("a", 5, 6, ACCEPTED));
    breaks(Rule.AT_ONCE, "Two", overlapAt(slowSubscriber().claim("z", 4, "of another key"), 5));
  }

  @Test
  void nothingExcusesOneConsumerOrTwoAcksThatCount() {
    breaks(
        Rule.AT_ONCE,
        "Two",
        slowSubscriber().fault("x", 4).attempt(2, 1).succeed("a", 5, 6, UNKNOWN));
    breaks(
        Rule.AT_ONCE,
        "Two",
        fetched("a", "b")
            .succeed("a", 2, 30, ACCEPTED)
            .fetch("y", 20)
            .succeed("b", 20, 21, ACCEPTED));
  }

  @Test
  void aLateXackEndsAnotherConsumersDelivery() {
    passes(
        new Story("a", "b")
            .xreadgroup("x", 2)
            .succeed("a", 2, 15, ACCEPTED)
            .fetch("y", 13)
            .attempt(2, 1)
            .succeed("a", 13, 18, UNKNOWN)
            .xreadgroup("x", 16)
            .succeed("b", 16, 17, ACCEPTED));
  }

  @Test
  void eachAckedInputHasOneOutputInOrder() {
    passes(bothAcked().output("a", 1).output("b", 1));
    breaks(Rule.ONE_OUTPUT, "number", bothAcked().output("a", 1));
    breaks(Rule.ONE_OUTPUT, "number", bothAcked().output("a", 1).output("a", 1).output("b", 1));
    breaks(
        Rule.ONE_OUTPUT,
        "number",
        rejectedFirst().deadLetter("a", 1, 4).output("a", 1).output("b", 1));
    breaks(Rule.ONE_OUTPUT, "no input", bothAcked().output("a", 1).output("b", 1).output("c", 1));
    breaks(
        Rule.ONE_OUTPUT,
        "was over",
        overlapAt(fetched("a").succeed("a", 2, 30, STALE), 13).output("a", 1));
    breaks(Rule.OUTPUT_ORDER, "order", bothAcked().output("b", 1).output("a", 1));
  }

  @Test
  void aQuietHistoryPassesButIsSeenToLackFaults() {
    assertThat(new Tally().add(bothAcked().history()).missing())
        .contains(
            Tally.Count.KILLS,
            Tally.Count.DROPS,
            Tally.Count.EXPIRIES,
            Tally.Count.RETRIES,
            Tally.Count.DEAD_BY_FAILURES,
            Tally.Count.STALE_COMMITS)
        .doesNotContain(Tally.Count.MESSAGES, Tally.Count.FETCHED);
  }

  private static Story fetched(String... names) {
    return new Story(names).fetch("x", 2);
  }

  private static Story bothAcked() {
    return fetched("a", "b").succeed("a", 2, 3, ACCEPTED).succeed("b", 3, 4, ACCEPTED);
  }

  /** The second was sent by "p" at 1 microsecond, and confirmed after a second. */
  private static Story firstSentBy(String producer, long startUs, long delayUs) {
    Story story = bothAcked();
    SendResult result = new SendResult(story.stored.get(0).id(), false, delayUs > 0);
    story.sends.set(0, new History.Send(producer, "a", "k", delayUs, startUs, startUs + 1, result));
    return story;
  }

  private static Story failedOnce() {
    return fetched("a").give(FAIL, "a", 2, 3);
  }

  private static Story rejectedFirst() {
    return fetched("a", "b")
        .give(Verdict.DEAD_LETTER, "a", 2, 3)
        .fetch("y", 5)
        .succeed("b", 5, 6, ACCEPTED);
  }

  private static Story lostBothAcks() {
    return new Story("a", "b")
        .subscribe("x")
        .succeed("a", 2, 3, UNKNOWN)
        .succeed("b", 3, 4, UNKNOWN)
        .fault("x", 5)
        .subscribe("y");
  }

  private static Story slowSubscriber() {
    return new Story("a").subscribe("x").succeed("a", 2, 30, UNKNOWN);
  }

  private static Story overlapAt(Story story, int at) {
    return story.fetch("y", at).attempt(2, 1).succeed("a", at, at + 1, ACCEPTED);
  }

  private static void passes(Story story) {
    assertThat(HistoryChecker.check(story.history())).isEmpty();
  }

  private static void breaks(Rule rule, String words, Story story) {
    assertThat(HistoryChecker.check(story.history()))
        .anyMatch(violation -> violation.rule() == rule && violation.text().contains(words));
  }
}
