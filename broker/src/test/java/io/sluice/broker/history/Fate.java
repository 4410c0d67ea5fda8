package io.sluice.broker.history;

import static io.sluice.broker.history.Violation.Rule.FINISHED;

import io.sluice.broker.history.History.DeadLetter;
import io.sluice.broker.history.History.Stored;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What became of one message in one group.
 *
 * @param counting the handlings whose ack may be the one that counted. There are several only if
 *     answers are missing, and the message has no key or a Redis worker had it
 */
record Fate(
    Stored message, List<Handling> handlings, List<DeadLetter> letters, List<Handling> counting) {

  static Map<String, Fate> ofAll(List<Stored> topic, History.Group group, Violation.Report report) {
    Map<String, List<Handling>> handlings =
        group.handlings().stream().collect(Collectors.groupingBy(Handling::name));
    Map<String, List<DeadLetter>> letters =
        group.deadLetters().stream().collect(Collectors.groupingBy(DeadLetter::name));
    Map<String, Fate> fates = new LinkedHashMap<>();
    for (Stored message : topic) {
      fates.put(
          message.name(),
          of(
              message,
              handlings.getOrDefault(message.name(), List.of()),
              letters.getOrDefault(message.name(), List.of())));
    }
    Stream.concat(handlings.keySet().stream(), letters.keySet().stream())
        .forEach(
            name ->
                report.require(fates.containsKey(name), FINISHED, "It is not in the topic.", name));
    report.require(
        group.unfinished() == 0, FINISHED, "Messages are left over.", group.unfinished());
    return fates;
  }

  private static Fate of(Stored message, List<Handling> handlings, List<DeadLetter> letters) {
    List<Handling> counting =
        handlings.stream().filter(each -> each.answer() == Handling.Answer.ACCEPTED).toList();
    if (counting.isEmpty() && letters.isEmpty()) {
      long last = handlings.stream().mapToLong(Handling::attempt).max().orElse(0);
      counting =
          handlings.stream()
              .filter(Handling::mayHaveAcked)
              .filter(
                  each -> message.key() == null || !each.knowsAttempt() || each.attempt() == last)
              .toList();
    }
    return new Fate(message, handlings, letters, counting);
  }

  /** Returns the earliest time at which it may have been finished. */
  long finishedUs() {
    return LongStream.concat(
            counting.stream().mapToLong(Handling::endUs),
            letters.stream().mapToLong(letter -> letter.atUs() - History.CLOCK_SLACK_US))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  @Override
  public String toString() {
    return Stream.of(List.of(message), handlings, letters)
        .flatMap(List::stream)
        .map(Object::toString)
        .collect(Collectors.joining("\n      "));
  }
}
