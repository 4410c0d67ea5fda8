package io.sluice.broker.stream;

import io.sluice.broker.testing.RedisServer;
import io.sluice.broker.testing.Seeds;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("external")
class RedisComparisonTest {
  private static final int[] NODE_ENTRIES = {1, 2, 3, 5, 8, 100};

  @Test
  void agreesWithRedis(@TempDir Path directory) throws Exception {
    try (RedisServer redis = new RedisServer(directory)) {
      Seeds.forEach(20, random -> compare(redis, random));
    }
  }

  private static void compare(RedisServer redis, Random random) {
    int nodeEntries = NODE_ENTRIES[random.nextInt(NODE_ENTRIES.length)];
    CoreStream core =
        new CoreStream(new NodeLimits(nodeEntries, Integer.MAX_VALUE), Effects.IGNORED);
    new Lockstep(core, new RedisStream(redis, nodeEntries))
        .run(
            StreamOperations.class,
            both -> {
              Workload workload = new Workload(random, core, both);
              for (int step = 0; step < 300; step++) {
                workload.step();
                both.state();
              }
            });
  }
}
