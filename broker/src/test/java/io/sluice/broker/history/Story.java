package io.sluice.broker.history;

import io.sluice.broker.history.Handling.Answer;
import io.sluice.broker.history.Handling.Verdict;
import io.sluice.client.MessageId;
import io.sluice.client.SendResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Writes a small history of one key and one group. Times are in seconds. A message dies at its
 * second failure, and a deadline is 10 seconds, except that subscriptions never reach theirs.
 */
final class Story {
  private static final long SECOND = 1_000_000;

  final List<History.Send> sends = new ArrayList<>();
  final List<History.Stored> stored = new ArrayList<>();
  long unfinished;
  private final List<History.Fault> faults = new ArrayList<>();
  private final List<Handling> handlings = new ArrayList<>();
  private final List<History.Claim> claims = new ArrayList<>();
  private final List<History.DeadLetter> letters = new ArrayList<>();
  private List<History.Output> outputs;
  private Handling.Source source;
  private long attempt;
  private int failures;

  /** Begins with messages that are sent and stored in this order, in the first second. */
  Story(String... names) {
    for (String name : names) {
      History.Stored message = message(name, 10 + stored.size());
      stored.add(message);
      sends.add(
          new History.Send(
              "p", name, "k", 0, sends.size(), SECOND, new SendResult(message.id(), false, false)));
    }
  }

  static History.Stored message(String name, long ms) {
    return new History.Stored(name, "k", new MessageId(0, ms, 0));
  }

  Story fetch(String consumer, int at) {
    source = new Handling.Source(consumer, false, at * SECOND, 10 * SECOND);
    return attempt(1, 0);
  }

  Story xreadgroup(String consumer, int at) {
    return fetch(consumer, at).attempt(0, 0);
  }

  Story subscribe(String consumer) {
    source = new Handling.Source(consumer, true, 0, 1000 * SECOND);
    return attempt(1, 0);
  }

  Story claim(String consumer, int at, String name) {
    claims.add(new History.Claim(at * SECOND, at * SECOND, List.of(name)));
    return fetch(consumer, at);
  }

  Story attempt(long number, int earlierFailures) {
    attempt = number;
    failures = earlierFailures;
    return this;
  }

  Story succeed(String name, int start, int end, Answer answer) {
    return handle(name, start, end, Verdict.SUCCEED, answer);
  }

  Story give(Verdict verdict, String name, int start, int end) {
    return handle(name, start, end, verdict, Answer.UNKNOWN);
  }

  /** With no client, it is a kill. */
  Story fault(String client, int at) {
    faults.add(new History.Fault(client, at * SECOND, at * SECOND));
    return this;
  }

  Story deadLetter(String name, int attempts, int at) {
    letters.add(new History.DeadLetter(name, attempts, "", at * SECOND));
    return this;
  }

  Story output(String name, long ofAttempt) {
    outputs = outputs == null ? new ArrayList<>() : outputs;
    outputs.add(new History.Output(message(name, outputs.size()), ofAttempt));
    return this;
  }

  Story with(Consumer<Story> change) {
    change.accept(this);
    return this;
  }

  History history() {
    return new History(
        sends,
        stored,
        faults,
        List.of(new History.Group("g", 2, handlings, claims, letters, outputs, unfinished)));
  }

  private Story handle(String name, int start, int end, Verdict verdict, Answer answer) {
    handlings.add(
        new Handling(
            source,
            name,
            attempt,
            failures,
            start * SECOND,
            end * SECOND,
            verdict,
            answer,
            end * SECOND));
    return this;
  }
}
