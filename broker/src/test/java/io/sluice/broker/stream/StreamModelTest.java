package io.sluice.broker.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.stream.StreamOperations.Outcome;
import io.sluice.broker.testing.MemoryBlocks;
import io.sluice.broker.testing.Seeds;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class StreamModelTest {
  private static final int[] NODE_ENTRIES = {1, 2, 3, 5, 8, 100};
  private static final int[] BLOCK_BYTES = {1, 300, 1500, Integer.MAX_VALUE};
  private static final int[] NODE_BYTES = {1, 40, 200, 4096};

  @Test
  void agreesWithTheModelAndWithItsOwnReplay() {
    Seeds.forEach(
        200,
        random -> {
          NodeLimits limits =
              new NodeLimits(
                  NODE_ENTRIES[random.nextInt(NODE_ENTRIES.length)],
                  random.nextBoolean()
                      ? Integer.MAX_VALUE
                      : NODE_BYTES[random.nextInt(NODE_BYTES.length)]);
          Replica replica = new Replica();
          MemoryBlocks blocks = new MemoryBlocks(BLOCK_BYTES[random.nextInt(BLOCK_BYTES.length)]);
          CoreStream core = new CoreStream(limits, replica, blocks);
          // Asking for the lag refreshes its running counts, so some runs let those go stale.
          int checkOdds = random.nextInt(3) == 0 ? 1 : 12;
          new Lockstep(core, new ModelStream((int) limits.maxEntries()))
              .run(
                  ExtendedOperations.class,
                  both -> {
                    Workload workload = new Workload(random, core, both);
                    for (int step = 600; step >= 0; step--) {
                      workload.step();
                      disturb(core, random);
                      disturb(replica.copy, random);
                      if (random.nextInt(60) == 0) {
                        core.thaw(core.freeze());
                      }
                      if (step == 0 || random.nextInt(checkOdds) == 0) {
                        both.seenTimes();
                        Outcome live = both.state();
                        Outcome replayed = replica.copy.state();
                        Lockstep.requireEqual(replayed.reply(), live.reply());
                        Lockstep.requireEqual(replayed.detail(), live.detail());
                      }
                    }
                  });
        });
  }

  /** Does what storage does between operations, none of which may change an answer. */
  private static void disturb(CoreStream core, Random random) {
    List<BlockBody> bodies = core.blocks.liveBodies();
    assertThat(bodies).hasSize(core.stream().log().blockCount());
    switch (random.nextInt(12)) {
      case 0, 1, 2, 3 -> core.blocks.evictAll();
      case 4 ->
          bodies.stream()
              .filter(body -> random.nextBoolean())
              .forEach(body -> body.owner().rewrite(List.of(body)));
      case 6 -> {
        EntryLog log = core.stream().log();
        List<BlockBody> run = bodies.isEmpty() ? bodies : log.findRunToJoin(2, body -> true);
        if (!run.isEmpty()) {
          log.rewrite(run);
        }
      }
      case 5 -> {
        if (!bodies.isEmpty()) {
          core.stream().log().sealLooseNodes();
        }
      }
      default -> {}
    }
  }

  @Test
  void anApproximateTrimOfNodesCutBySizeFallsShortByLessThanANode() {
    Seeds.forEach(
        100,
        random -> {
          CoreStream core =
              new CoreStream(new NodeLimits(10, 20 + random.nextInt(300)), Effects.IGNORED);
          ModelStream model = new ModelStream(10);
          List<List<String>> entries = new RandomArguments(random, core).entries(60);
          core.appendAt(1, entries);
          model.appendAt(1, entries);
          int maxLength = random.nextInt(60);
          int limit = 1 + random.nextInt(80);
          long exact = Math.min(60 - maxLength, limit);

          long dropped = core.trim(Trim.toLength(maxLength, true, limit, References.KEEP));

          assertThat(dropped).isBetween(exact - 9, exact);
          model.trim(Trim.toLength(60 - dropped, false, Trim.NO_LIMIT, References.KEEP));
          assertThat(core.state()).isEqualTo(model.state());
        });
  }
}
