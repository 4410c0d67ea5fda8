package io.sluice.broker.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.history.Violation.Rule;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.broker.testing.Seeds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Checks histories of the packaged broker under faults. {@code -Dseeds=N} makes N runs, and {@code
 * -Drounds=N} gives each N rounds of some seconds, with a kill between each two. {@code -Dseed=N}
 * repeats a run's choices, though not its threads' timing.
 */
class HistoryIT extends ScratchFixture {
  private static final int ROUNDS = Math.max(3, Integer.getInteger("rounds", 3));
  private static final Duration HALF_ROUND = Duration.ofMillis(1200);

  /** A slow machine may need more rounds before all that is rare has happened. */
  private static final int MAX_EXTRA_ROUNDS = 5;

  @Test
  @Timeout(value = 12, unit = TimeUnit.HOURS, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void everyPromiseHoldsThroughKillsDropsAndFailingHandlers() {
    Tally total = new Tally();
    Seeds.forEach(
        1,
        random -> {
          History history = record(random, HistoryIT::causeFaults);
          Tally tally = new Tally().add(history);
          System.out.println("HistoryIT: " + tally);
          requireNoViolation(history);
          assertThat(tally.missing()).as("What never happened in %s", tally).isEmpty();
          total.add(tally);
        });
    System.out.println("HistoryIT: in all " + total);
  }

  @Test
  void aGroupWithOrderingSwitchedOffIsRejected() {
    History history =
        record(
            new Random(0),
            run -> {
              run.startUnordered();
              run.dropConnections(HALF_ROUND);
            });

    assertThat(HistoryChecker.check(history).stream().map(Violation::rule).distinct())
        .contains(Rule.ORDER, Rule.AT_ONCE, Rule.OUTPUT_ORDER)
        .doesNotContain(Rule.STORED_ONCE, Rule.STORED_IN_ORDER, Rule.ONE_OUTPUT);
  }

  private static void causeFaults(Run run) {
    run.startOrdered();
    for (int round = 0; !run.isStuck() && (round < ROUNDS || needsMore(run, round)); round++) {
      if (round > 0) {
        run.killAndRestart(round % 2 == 0);
      }
      run.dropConnections(HALF_ROUND);
      if (round == (ROUNDS - 1) / 3 || round == (ROUNDS - 1) * 2 / 3) {
        run.addPartitions(round == (ROUNDS - 1) / 3 ? 1 : 2);
      }
      run.dropConnections(HALF_ROUND);
    }
  }

  private static boolean needsMore(Run run, int round) {
    return round < ROUNDS + MAX_EXTRA_ROUNDS && !new Tally().add(run.history()).missing().isEmpty();
  }

  private History record(Random random, Consumer<Run> script) {
    try (Run run = new Run(Files.createTempDirectory(directory, "run"), random)) {
      script.accept(run);
      return run.finish();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void requireNoViolation(History history) {
    List<Violation> violations = HistoryChecker.check(history);
    if (!violations.isEmpty()) {
      throw new AssertionError(
          "%d violations. They and the history are in %s. The first is %s"
              .formatted(violations.size(), save(violations, history), violations.get(0)));
    }
  }

  private static Path save(List<Violation> violations, History history) {
    List<Object> lines = new ArrayList<>(violations);
    Stream.of(history.faults(), history.sends(), history.stored()).forEach(lines::addAll);
    for (History.Group group : history.groups()) {
      Stream.of(group.handlings(), group.claims(), group.deadLetters(), group.outputs())
          .filter(Objects::nonNull)
          .flatMap(List::stream)
          .forEach(event -> lines.add(group.name() + " " + event));
    }
    try {
      Path file = Files.createTempFile(Path.of("target").toAbsolutePath(), "history", ".txt");
      return Files.write(file, lines.stream().map(Object::toString).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
