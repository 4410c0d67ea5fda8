package io.sluice.broker.history;

import static io.sluice.broker.history.Violation.Rule.DEAD_LETTER;
import static io.sluice.broker.history.Violation.Rule.DELIVERY;
import static io.sluice.broker.history.Violation.Rule.FINISHED;

import io.sluice.broker.history.Handling.Answer;
import io.sluice.broker.history.Handling.Verdict;
import java.util.Comparator;
import java.util.List;

/** Checks each message of a group by itself: its deliveries, its failures and its end. */
final class MessageCheck {
  private final int maxAttempts;
  private final boolean hasSubscriptions;
  private final Excuses excuses;
  private final Violation.Report report;

  MessageCheck(History.Group group, Excuses excuses, Violation.Report report) {
    this.maxAttempts = group.maxAttempts();
    this.hasSubscriptions = group.handlings().stream().anyMatch(each -> each.source().subscribed());
    this.excuses = excuses;
    this.report = report;
  }

  void run(Fate fate) {
    long ends =
        fate.letters().size()
            + fate.handlings().stream().filter(each -> each.answer() == Answer.ACCEPTED).count();
    report.require(ends <= 1, FINISHED, "It was finished twice.", fate);
    report.require(
        fate.finishedUs() < Long.MAX_VALUE, FINISHED, "It is neither acked nor dead.", fate);
    fate.handlings().forEach(handling -> checkHandling(fate, handling));
    fate.letters().forEach(letter -> checkDeadLetter(fate, letter));

    List<Handling> attempts =
        fate.handlings().stream()
            .filter(Handling::knowsAttempt)
            .sorted(Comparator.comparingLong(Handling::attempt))
            .toList();
    for (int i = 1; i < attempts.size(); i++) {
      checkRedelivery(fate, attempts.get(i - 1), attempts.get(i));
    }
  }

  private void checkHandling(Fate fate, Handling handling) {
    report.require(
        handling.answer() != Answer.STALE || excuses.covers(handling, handling.answeredUs()),
        DELIVERY,
        "An ack was refused for no reason.",
        fate);
    report.require(
        handling.failures() < Math.max(1, handling.attempt()),
        DELIVERY,
        "It has more failures than deliveries.",
        fate);
    report.require(
        handling.failures() < maxAttempts, DEAD_LETTER, "It came after its last attempt.", fate);
    long askedUs = handling.source().askedUs();
    report.require(
        fate.counting().stream()
                .noneMatch(ack -> ack.answer() == Answer.ACCEPTED && ack.answeredUs() < askedUs)
            && fate.letters().stream()
                .noneMatch(letter -> letter.atUs() + History.CLOCK_SLACK_US < askedUs),
        FINISHED,
        "It was delivered after it was finished.",
        fate);
  }

  private void checkRedelivery(Fate fate, Handling before, Handling after) {
    long deliveries = after.attempt() - before.attempt();
    report.require(deliveries > 0, DELIVERY, "One attempt was handled twice.", fate);
    report.require(
        fate.message().key() == null || before.answer() != Answer.ACCEPTED,
        FINISHED,
        "An ack counted that was not of the last delivery.",
        fate);

    long least = 0;
    long most = deliveries;
    if (!excuses.covers(before, after.startUs())) {
      boolean nacked = before.verdict() == Verdict.FAIL || before.verdict() == Verdict.RELEASE;
      report.require(
          nacked && before.endUs() <= after.startUs(),
          DELIVERY,
          "It came again for no reason.",
          fate);
      least = before.verdict() == Verdict.FAIL ? 1 : 0;
      most -= before.verdict() == Verdict.RELEASE ? 1 : 0;
    }
    int charged = after.failures() - before.failures();
    report.require(
        least <= charged && charged <= most, DELIVERY, "Its failures are miscounted.", fate);
  }

  private void checkDeadLetter(Fate fate, History.DeadLetter letter) {
    long byUs = letter.atUs() + History.CLOCK_SLACK_US;
    if (fate.handlings().stream()
        .anyMatch(each -> each.verdict() == Verdict.DEAD_LETTER && each.endUs() <= byUs)) {
      return;
    }
    report.require(
        letter.attempts() == maxAttempts, DEAD_LETTER, "It died at the wrong attempt.", fate);

    // The broker's count is not taken on trust, unless a delivery may have failed unseen: on its
    // way, or while it waited in a subscription.
    long mayHaveFailed =
        fate.handlings().stream()
            .filter(
                each ->
                    each.verdict() == Verdict.FAIL
                        || each.verdict() == Verdict.ABANDON
                        || excuses.covers(each, byUs))
            .count();
    report.require(
        mayHaveFailed >= maxAttempts
            || hasSubscriptions
            || excuses.mayHaveLostDelivery(letter.name(), byUs),
        DEAD_LETTER,
        "It died of failures that nobody had.",
        fate);
  }
}
