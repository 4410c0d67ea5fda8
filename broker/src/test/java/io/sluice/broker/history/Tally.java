package io.sluice.broker.history;

import io.sluice.broker.history.Handling.Answer;
import io.sluice.broker.history.Handling.Verdict;
import io.sluice.client.SendResult;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Counts what a history contains. One that passes proves little unless it has some of each. */
final class Tally {
  enum Count {
    MESSAGES,
    DELAYED,
    DUPLICATES,
    KEYS_MOVED,
    KILLS,
    DROPS,
    HANDLINGS,
    /** Handlings that nothing excused while they ran. */
    UNEXCUSED,
    SUBSCRIBED,
    FETCHED,
    READ_BY_REDIS,
    CLAIMED,
    RETRIES,
    EXPIRIES,
    STALE_ACKS,
    STALE_COMMITS,
    OUTPUTS,
    DEAD_BY_FAILURES,
    DEAD_BY_REQUEST
  }

  private final Map<Count, Long> counts = new EnumMap<>(Count.class);

  Tally add(History history) {
    add(Count.MESSAGES, history.stored(), message -> true);
    List<SendResult> results =
        history.sends().stream().map(History.Send::result).filter(Objects::nonNull).toList();
    add(Count.DELAYED, results, SendResult::delayed);
    add(Count.DUPLICATES, results, SendResult::duplicate);
    add(
        Count.KEYS_MOVED,
        StoredOrder.byKey(history.stored()).values(),
        key -> key.get(0).id().partition() != key.get(key.size() - 1).id().partition());
    add(Count.KILLS, history.faults(), fault -> fault.client() == null);
    add(Count.DROPS, history.faults(), fault -> fault.client() != null);
    history.groups().forEach(group -> add(group, new Excuses(history, group)));
    return this;
  }

  Tally add(Tally other) {
    other.counts.forEach((count, amount) -> counts.merge(count, amount, Long::sum));
    return this;
  }

  List<Count> missing() {
    return Stream.of(Count.values()).filter(count -> counts.getOrDefault(count, 0L) == 0).toList();
  }

  private void add(History.Group group, Excuses excuses) {
    List<Handling> all = group.handlings();
    add(Count.HANDLINGS, all, each -> true);
    add(Count.UNEXCUSED, all, each -> !excuses.covers(each, each.endUs()));
    add(Count.SUBSCRIBED, all, each -> each.source().subscribed());
    add(Count.FETCHED, all, each -> !each.source().subscribed() && each.knowsAttempt());
    add(Count.READ_BY_REDIS, all, each -> !each.knowsAttempt());
    add(Count.RETRIES, all, each -> each.failures() > 0);
    add(
        group.outputs() == null ? Count.STALE_ACKS : Count.STALE_COMMITS,
        all,
        each -> each.answer() == Answer.STALE);
    for (History.Claim claim : group.claims()) {
      add(Count.CLAIMED, Objects.requireNonNullElse(claim.taken(), List.of()), name -> true);
    }
    add(Count.OUTPUTS, Objects.requireNonNullElse(group.outputs(), List.of()), output -> true);
    add(
        Count.DEAD_BY_FAILURES,
        group.deadLetters(),
        each -> each.attempts() == group.maxAttempts());
    add(Count.DEAD_BY_REQUEST, group.deadLetters(), each -> each.attempts() < group.maxAttempts());
    for (List<Handling> message :
        all.stream().collect(Collectors.groupingBy(Handling::name)).values()) {
      add(
          Count.EXPIRIES,
          message,
          each -> message.stream().anyMatch(next -> showsExpiry(each, next, excuses)));
    }
  }

  /** Tells whether an attempt was charged a failure that only its deadline can explain. */
  private static boolean showsExpiry(Handling handling, Handling next, Excuses excuses) {
    return handling.knowsAttempt()
        && (handling.succeeded() || handling.verdict() == Verdict.ABANDON)
        && !handling.source().subscribed()
        && next.attempt() == handling.attempt() + 1
        && next.failures() > handling.failures()
        && excuses.of(handling, next.startUs()).equals(Set.of(Excuses.Excuse.DEADLINE));
  }

  private <T> void add(Count count, Collection<T> items, Predicate<T> matches) {
    counts.merge(count, items.stream().filter(matches).count(), Long::sum);
  }

  @Override
  public String toString() {
    return counts.toString().toLowerCase(Locale.ROOT);
  }
}
