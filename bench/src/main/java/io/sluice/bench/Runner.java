package io.sluice.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Warms each contender, then has them take turns, so that a drifting machine slows all alike. */
final class Runner {
  private static final int FIRST_ROUND_MESSAGES = 1000;

  /** A short round's rate is a poor guide to a much longer one's. */
  private static final long MAX_ROUND_GROWTH = 20;

  private static final int MAX_WARMUP_ROUNDS = 10_000;

  private final Row row;
  private final Options options;
  private final Workspace workspace;
  private final List<Lane> lanes = new ArrayList<>();

  Runner(Row row, Options options, Workspace workspace) {
    this.row = row;
    this.options = options;
    this.workspace = workspace;
  }

  List<Result> run() throws Exception {
    for (Contender contender : row.contenders()) {
      lanes.add(Lane.start(row, contender, options, workspace));
    }
    int[] messages = new int[lanes.size()];
    List<List<Sample>> samples = new ArrayList<>();
    for (int i = 0; i < lanes.size(); i++) {
      messages[i] = warmUp(lanes.get(i));
      samples.add(new ArrayList<>());
    }
    for (int round = 0; round < options.rounds() || needsMore(samples); round++) {
      for (int turn = 0; turn < lanes.size(); turn++) {
        int i = (round + turn) % lanes.size();
        Settling.await(lanes);
        String label = "round " + (round + 1);
        samples.get(i).add(runRound(label, lanes.get(i), messages[i]));
      }
    }
    return IntStream.range(0, lanes.size())
        .mapToObj(
            i ->
                new Result(
                    lanes.get(i).contender().name(),
                    lanes.get(i).contender().settings(),
                    samples.get(i)))
        .toList();
  }

  /** Judges by the first contender, which is Sluice if it runs. */
  private boolean needsMore(List<List<Sample>> samples) {
    List<Sample> first = samples.get(0);
    return first.size() < Options.MAX_ROUNDS
        && first.stream().mapToDouble(Sample::seconds).sum() < options.leastSeconds();
  }

  /** Returns the number of messages that makes a round last as long as intended. */
  private int warmUp(Lane lane) throws IOException, InterruptedException {
    int messages = FIRST_ROUND_MESSAGES;
    double workedSeconds = 0;
    for (int round = 0; round < MAX_WARMUP_ROUNDS; round++) {
      long startNanos = System.nanoTime();
      Sample sample = runRound("warm-up", lane, messages);
      double wholeSeconds = (System.nanoTime() - startNanos) / 1e9;
      workedSeconds += options.benchmark().timing().setUpWarms() ? wholeSeconds : sample.seconds();
      long wanted =
          Math.min(
              options.benchmark().timing().maxRoundMessages(),
              (long) Math.ceil(sample.messagesPerSecond() * options.roundSeconds()));
      long allowed = messages * MAX_ROUND_GROWTH;
      messages = (int) Math.min(wanted, allowed);
      if (workedSeconds >= options.warmupSeconds() && wanted <= allowed) {
        return messages;
      }
    }
    throw new BenchFailure(
        "%s was not warm after %d rounds. Raise --round-seconds."
            .formatted(lane.contender().name(), MAX_WARMUP_ROUNDS));
  }

  private Sample runRound(String label, Lane lane, int messages)
      throws IOException, InterruptedException {
    Sample sample = lane.runRound(messages);
    System.err.printf(
        Locale.ROOT,
        "%-10s %-11s %-14s %,11d messages in %5.2f s: %,11.0f msg/s%n",
        row.name(),
        label,
        lane.contender().name(),
        messages,
        sample.seconds(),
        sample.messagesPerSecond());
    return sample;
  }
}
