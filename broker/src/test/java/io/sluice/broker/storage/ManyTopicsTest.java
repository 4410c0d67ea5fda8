package io.sluice.broker.storage;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.broker.testing.TestBroker;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ManyTopicsTest extends ScratchFixture {
  private static final int TOPICS = 200;
  private static final int ROUNDS = 100;
  private static final String VALUE = "v".repeat(300);

  @Test
  void aBacklogInBlocksTooManyToDescribeInMemoryIsJoinedUp() {
    // Each entry fills a node, and 20,000 blocks would take over 3 MiB.
    StorageLimits limits =
        new StorageLimits(16 << 10, 1 << 20, 1 << 20, 0, 1 << 18, 1 << 18, 1 << 18, 0, 0);
    TestBroker broker = closeLater(new TestBroker(directory, 1 << 20, diskBytes -> limits));
    RespSocket redis = closeLater(broker.resp());
    redis.call("CONFIG SET stream-node-max-bytes 300");

    for (int round = 1; round <= ROUNDS; round++) {
      List<String> unstored = new ArrayList<>();
      for (int topic = 0; topic < TOPICS; topic++) {
        unstored.add("XADD t%d %d-0 f %d%s".formatted(topic, round, round, VALUE));
      }
      // Publishes may be refused for a moment, while the joining catches up.
      eventually(
          () -> {
            unstored.forEach(redis::send);
            unstored.removeIf(command -> !redis.read().startsWith("-OOM"));
            assertThat(unstored).isEmpty();
          });
    }
    broker.restart();

    String expected =
        IntStream.rangeClosed(1, ROUNDS)
            .mapToObj(round -> "['%d-0' ['f' '%d%s']]".formatted(round, round, VALUE))
            .collect(Collectors.joining(" ", "[", "]"));
    RespSocket again = closeLater(broker.resp());
    for (int topic = 0; topic < TOPICS; topic++) {
      assertThat(again.call("XRANGE t" + topic + " - +")).isEqualTo(expected);
    }
  }
}
