package io.sluice.broker.history;

import io.sluice.broker.history.Handling.Verdict;
import io.sluice.client.OutgoingMessage;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;

/** The handlers of one group, which misbehave as the seed says, and the record of their work. */
final class Handlers {
  static final int MAX_ATTEMPTS = 4;
  static final Duration ACK_DEADLINE = Duration.ofMillis(300);
  private static final long SLOW_MS = ACK_DEADLINE.toMillis() * 3 / 2;

  /** What a handler is about to do. */
  record Plan(Verdict verdict, long workUs) {}

  final String group;
  final boolean commits;
  private final long seed;
  private final Map<String, Integer> runs = new ConcurrentHashMap<>();
  private final Queue<Handling> handlings = new ConcurrentLinkedQueue<>();
  private final Queue<History.Claim> claims = new ConcurrentLinkedQueue<>();

  Handlers(String group, boolean commits, long seed) {
    this.group = group;
    this.commits = commits;
    this.seed = seed;
  }

  /** The same seed gives each run of each message the same plan. */
  Plan plan(String name) {
    int run = runs.merge(name, 1, Integer::sum);
    long messageSeed = seed + 1000L * (group + name).hashCode();
    int nature = new SplittableRandom(messageSeed).nextInt(1000);
    SplittableRandom random = new SplittableRandom(messageSeed + run);
    int luck = random.nextInt(1000);
    boolean slow = nature == 999 || random.nextInt(1000) < 3;
    long workUs = slow ? SLOW_MS * 1000 : random.nextInt(1500);
    if (nature < 6 || luck < 25) {
      return new Plan(Verdict.FAIL, workUs);
    }
    if (nature < 12) {
      return new Plan(Verdict.DEAD_LETTER, workUs);
    }
    return new Plan(
        luck < 35 ? Verdict.RELEASE : luck < 39 ? Verdict.ABANDON : Verdict.SUCCEED, workUs);
  }

  /** Does the work. The caller records it, once it has the broker's answer. */
  static Handling run(Handling.Source source, String name, long attempt, int failures, Plan plan) {
    long startUs = Clock.nowUs();
    for (long leftUs; (leftUs = startUs + plan.workUs() - Clock.nowUs()) > 0; ) {
      LockSupport.parkNanos(leftUs * 1000);
    }
    return new Handling(
        source,
        name,
        attempt,
        failures,
        startUs,
        Clock.nowUs(),
        plan.verdict(),
        Handling.Answer.UNKNOWN,
        0);
  }

  static Handling run(Handling.Source source, Message message, Plan plan) {
    return run(source, message.valueAsString(), message.attempt(), message.failures(), plan);
  }

  static Nack nackFor(Verdict verdict) {
    return switch (verdict) {
      case FAIL -> Nack.retry("The handler failed.");
      case RELEASE -> Nack.release();
      case DEAD_LETTER -> Nack.deadLetter("The handler rejected it.");
      case SUCCEED, ABANDON -> throw new IllegalArgumentException(verdict + " is no nack.");
    };
  }

  String outputTopic() {
    return group + "-outputs";
  }

  OutgoingMessage outputFor(Message input) {
    return OutgoingMessage.of(outputTopic(), input.value())
        .withKey(input.key())
        .withHeader("attempt", Long.toString(input.attempt()));
  }

  void record(Handling handling) {
    handlings.add(handling);
  }

  /** Makes a claim and records it, even if it throws. */
  <T> List<T> claim(long startUs, Supplier<List<T>> call, Function<T, String> name) {
    List<String> names = null;
    try {
      List<T> taken = call.get();
      names = taken.stream().map(name).toList();
      return taken;
    } finally {
      claims.add(new History.Claim(startUs, Clock.nowUs(), names));
    }
  }

  int messagesSeen() {
    return runs.size();
  }

  int handlingCount() {
    return handlings.size();
  }

  List<Handling> handlings() {
    return List.copyOf(handlings);
  }

  List<History.Claim> claims() {
    return List.copyOf(claims);
  }
}
