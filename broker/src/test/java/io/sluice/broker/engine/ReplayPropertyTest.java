package io.sluice.broker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.RandomChanges;
import io.sluice.broker.testing.StateText;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Crashes the engine at random moments of a random history, and checks what comes back. */
class ReplayPropertyTest {
  private static final int STEPS = 250;

  @Property(tries = 60)
  void aCrashLeavesExactlyTheStateThatTheLastReplySaw(@ForAll long seed) {
    Random random = new Random(seed);
    ManualEngine live = new ManualEngine();
    live.sync(); // Recovery ends with an operation of its own, which no reply would have seen.
    RandomChanges changes = new RandomChanges(random);
    List<String> confirmed = new ArrayList<>(List.of(describe(live)));
    for (int step = 0; step < STEPS; step++) {
      live.loop.advance(random.nextInt(3) * (long) random.nextInt(20_000));
      live.engine.run(() -> changes.step(live.engine));
      String seen = describe(live);
      live.engine.whenDurable(() -> confirmed.add(seen));
      if (random.nextInt(4) == 0) {
        live.loop.runTasks();
      }
      if (live.journal.isWriting() && random.nextInt(3) == 0) {
        live.journal.finishSync();
      }
      if (random.nextInt(10) == 0) {
        assertThat(describe(live.afterCrash())).isEqualTo(confirmed.get(confirmed.size() - 1));
      }
    }
    live.sync();
    assertThat(confirmed).hasSize(STEPS + 1);
    assertThat(describe(live.afterCrash())).isEqualTo(describe(live));
  }

  private static String describe(ManualEngine rig) {
    return StateText.ofStreams(rig.engine);
  }
}
