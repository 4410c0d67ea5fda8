package io.sluice.broker.parity;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.RedisServer;
import io.sluice.broker.testing.TestBroker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Sends the same random commands, well and badly formed, to Sluice and to Redis.
 *
 * <p>{@code -Dcommands=N} sets the length of the run, which is made of whole episodes. {@code
 * -Dseed=N} is the seed of the first, and the others count up from it. {@code -DkeepGoing} reports
 * each kind of disagreement once instead of stopping at the first.
 */
@Tag("external")
class DifferentialTest extends BrokerFixture {
  private static final long SHORT_RUN = 100_000;
  private static final long COMMANDS = Long.getLong("commands", SHORT_RUN);
  private static final boolean KEEP_GOING = Boolean.getBoolean("keepGoing");

  private final Tally tally = new Tally();
  private final Map<String, Integer> countsByKind = new TreeMap<>();

  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void everyReplyIsTheSame() throws Exception {
    compareWith(broker, 1000, COMMANDS);

    if (COMMANDS >= SHORT_RUN) {
      assertThat(tally.oneSidedCommands())
          .as("commands that never succeeded or never failed")
          .isEmpty();
    }
  }

  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void everyReplyIsTheSameFromDisk() throws Exception {
    TestBroker cold = closeLater(TestBroker.cold(directory.resolve("cold"), 100));

    // Short pipelines leave the time to write blocks and drop them.
    compareWith(cold, 3, COMMANDS / 2);

    assertThat(cold.metric("block_reads_total")).isGreaterThanOrEqualTo(COMMANDS / 100.0);
  }

  private void compareWith(TestBroker sluice, int longestPipeline, long commands) throws Exception {
    RedisServer redis = closeLater(new RedisServer(directory));
    // Redis notices that a BLOCK has run out only this many times a second.
    redis.call("CONFIG", "SET", "hz", 500);
    Comparison comparison = new Comparison(redis.port(), sluice.ports().resp(), longestPipeline);

    for (long seed = Long.getLong("seed", 0); tally.total() < commands; seed++) {
      compare(comparison, seed);
    }

    System.out.print(tally);
    countsByKind.forEach((kind, count) -> System.out.printf("%6d x %s%n", count, kind));
    assertThat(countsByKind.size()).as("kinds of disagreement, listed above").isZero();
  }

  private void compare(Comparison comparison, long seed) {
    Episode episode = new Episode(seed);
    List<Command> commands = new ArrayList<>();
    Comparison.Outcome outcome =
        comparison.play(episode.opening(), redis -> commands.addAll(episode.improvise(redis)));
    outcome.expected().forEach(tally::add);
    for (Disagreement found : outcome.disagreements()) {
      if (countsByKind.merge(found.kind(), 1, Integer::sum) == 1) {
        String report =
            "%s\nWith -Dseed=%d -Dcommands=1, starting in RESP%d:\n%s\n"
                .formatted(
                    found.kind(),
                    seed,
                    episode.protocol(),
                    comparison.shrink(episode.opening(), commands, found));
        if (!KEEP_GOING) {
          throw new AssertionError(report);
        }
        System.out.println("## " + report);
      }
    }
  }
}
