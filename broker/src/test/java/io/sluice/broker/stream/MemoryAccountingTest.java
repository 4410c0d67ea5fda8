package io.sluice.broker.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.Seeds;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MemoryAccountingTest {
  @Test
  void discardingAStreamLeavesNothingInTheTotal() {
    Seeds.forEach(
        20,
        random -> {
          CoreStream core = new CoreStream(new NodeLimits(4, 300), Effects.IGNORED);
          exercise(core, random);
          assertThat(core.total.bytes()).isPositive().isEqualTo(core.stream().memoryBytes());

          core.stream().discard();

          assertThat(core.total.bytes()).isZero();
        });
  }

  @Test
  void removingEverythingGivesBackAllThatWasCharged() {
    Seeds.forEach(
        40,
        random -> {
          CoreStream core =
              new CoreStream(new NodeLimits(1 + random.nextInt(20), 700), Effects.IGNORED);
          long withoutGroups = core.total.bytes();
          core.createGroup("g", EntryId.MIN, 0);
          long perGroup = core.total.bytes() - withoutGroups;
          exercise(core, random);

          // Groups are emptied first, because destroying one would hide a leak inside it.
          core.trim(Trim.toLength(0, false, Trim.NO_LIMIT, References.KEEP));
          List<Group> groups = List.copyOf(core.stream().groups().values());
          for (Group group : groups) {
            while (group.pending().count() > 0) {
              group.release(group.pending().lastId(), 1);
            }
            List.copyOf(group.consumers().keySet()).forEach(group::deleteConsumer);
          }
          assertThat(core.total.bytes()).isEqualTo(withoutGroups + groups.size() * perGroup);

          groups.forEach(group -> core.stream().destroyGroup(group.name()));
          assertThat(core.total.bytes()).isEqualTo(withoutGroups);
        });
  }

  private static void exercise(CoreStream core, Random random) {
    Workload workload = new Workload(random, core, core);
    for (int step = 0; step < 400; step++) {
      workload.step();
      if (random.nextInt(200) == 0) {
        core.thaw(core.freeze());
      }
    }
  }
}
