package io.sluice.broker.history;

import static io.sluice.broker.history.Violation.Rule.AT_ONCE;
import static io.sluice.broker.history.Violation.Rule.ORDER;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks that one key of one group is handled in order, and by one consumer at a time. */
final class KeyCheck {
  private final List<Fate> messages;
  private final Excuses excuses;
  private final Violation.Report report;
  private final Map<String, Integer> places = new HashMap<>();
  private final List<Handling> byStart;

  /** Takes the key's messages in order. */
  KeyCheck(List<Fate> messages, Excuses excuses, Violation.Report report) {
    this.messages = messages;
    this.excuses = excuses;
    this.report = report;
    messages.forEach(fate -> places.putIfAbsent(fate.message().name(), places.size()));
    byStart =
        messages.stream()
            .flatMap(fate -> fate.handlings().stream())
            .sorted(Comparator.comparingLong(Handling::startUs))
            .toList();
  }

  void run() {
    checkThoseThatCount();
    checkNoneSkipsAhead();
    checkOverlaps();
  }

  private void checkThoseThatCount() {
    Handling last = null;
    for (Fate fate : messages) {
      long freeUs = last == null ? Long.MIN_VALUE : last.endUs();
      Optional<Handling> next =
          fate.counting().stream()
              .filter(handling -> handling.startUs() >= freeUs)
              .min(Comparator.comparingLong(Handling::endUs));
      if (next.isEmpty() && !fate.counting().isEmpty()) {
        report.require(false, ORDER, "Acks counted out of order.", fateOf(last), fate);
      }
      last = next.orElse(last);
    }
  }

  private void checkNoneSkipsAhead() {
    long[] finishedUs = messages.stream().mapToLong(Fate::finishedUs).toArray();
    long[] allFinishedUs = finishedUs.clone();
    Arrays.parallelPrefix(allFinishedUs, Math::max);
    Map<String, Handling> lastByConsumer = new HashMap<>();
    for (Handling handling : byStart) {
      Handling last = lastByConsumer.put(handling.consumer(), handling);
      int before = places.get(handling.name()) - 1;
      if (before >= 0 && allFinishedUs[before] > handling.startUs()) {
        while (finishedUs[before] <= handling.startUs()) {
          before--;
        }
        report.require(
            last != null && last.succeeded() && follows(handling, last, before),
            ORDER,
            "A handler started ahead of an unfinished message.",
            handling,
            messages.get(before));
      }
    }
  }

  /**
   * Tells whether one was the next of several that came together, and passed none from there on.
   */
  private boolean follows(Handling handling, Handling last, int unfinished) {
    int place = places.get(last.name());
    return last.source().equals(handling.source())
        && place >= unfinished
        && place < places.get(handling.name());
  }

  private void checkOverlaps() {
    List<Handling> holding = new ArrayList<>();
    for (Handling handling : byStart) {
      long nowUs = handling.startUs();
      holding.removeIf(other -> heldUntilUs(other) <= nowUs);
      for (Handling other : holding) {
        boolean twoHandlers = other.consumer().equals(handling.consumer()) && other.endUs() > nowUs;
        report.require(
            !twoHandlers && (isOver(other, nowUs) || isOver(handling, nowUs)),
            AT_ONCE,
            "Two handlers had the key.",
            other,
            handling);
      }
      holding.add(handling);
    }
  }

  private static long heldUntilUs(Handling handling) {
    return handling.verdict() == Handling.Verdict.ABANDON
        ? Math.max(handling.endUs(), handling.earliestDeadlineUs())
        : handling.endUs();
  }

  private boolean isOver(Handling handling, long atUs) {
    boolean counts =
        handling.knowsAttempt() && fateOf(handling).counting().equals(List.of(handling));
    return !counts && excuses.covers(handling, atUs);
  }

  private Fate fateOf(Handling handling) {
    return messages.get(places.get(handling.name()));
  }
}
