package io.sluice.broker.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.stream.StreamOperations.Caller;
import io.sluice.broker.stream.StreamOperations.NackKind;
import io.sluice.broker.stream.StreamOperations.Take;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FrozenStreamTest {
  private static final NodeLimits LIMITS = new NodeLimits(4, 200);

  @Test
  void everyTruncationIsRefusedAndChargesNothing() {
    Seeds.forEach(
        3,
        random -> {
          byte[] frozen = frozenSample(random);
          CoreStream core = new CoreStream(LIMITS, Effects.IGNORED);
          long before = core.total.bytes();
          for (int length = 0; length < frozen.length; length++) {
            byte[] truncated = Arrays.copyOf(frozen, length);
            assertThatThrownBy(() -> core.thaw(truncated)).isInstanceOf(MalformedBytes.class);
            assertThat(core.total.bytes()).isEqualTo(before);
          }
        });
  }

  @Test
  void flippedBitsAreRefusedOrLeaveAStreamThatWorks() {
    Seeds.forEach(
        5,
        random -> {
          byte[] frozen = frozenSample(random);
          int survivors = 0;
          for (int trial = 0; trial < 400; trial++) {
            byte[] damaged = frozen.clone();
            do {
              damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(8));
            } while (random.nextInt(3) == 0);
            survivors += thawsAndWorks(damaged, random) ? 1 : 0;
          }
          assertThat(survivors).as("trials that thawed").isBetween(1, 399);
        });
  }

  @Test
  void aLongPendingRunSurvives() {
    CoreStream core = new CoreStream(NodeLimits.DEFAULT, Effects.IGNORED);
    core.createGroup("g", EntryId.MIN, 0);
    core.group("g").hold(new PendingRun(new EntryId(1, 0), 200_000, Delivery.unowned(3, 9)));

    core.thaw(core.freeze());

    assertThat(core.group("g").pending().count()).isEqualTo(200_000);
    assertThat(core.group("g").pending().get(new EntryId(1, 199_999)))
        .isEqualTo(Delivery.unowned(3, 9));
  }

  private static boolean thawsAndWorks(byte[] damaged, Random random) {
    CoreStream core = new CoreStream(LIMITS, Effects.IGNORED);
    long before = core.total.bytes();
    try {
      core.thaw(damaged);
    } catch (MalformedBytes refused) {
      assertThat(core.total.bytes()).isEqualTo(before);
      return false;
    }
    checkRangesAgreeWithLength(core);
    Workload workload = new Workload(random, core, core);
    for (int step = 0; step < 30; step++) {
      workload.step();
    }
    core.thaw(core.freeze());
    checkRangesAgreeWithLength(core);
    return true;
  }

  private static void checkRangesAgreeWithLength(CoreStream core) {
    Visits forward = new Visits(Integer.MAX_VALUE);
    Visits backward = new Visits(Integer.MAX_VALUE);
    Ranges.forward(core.stream(), EntryId.MIN, EntryId.MAX, Long.MAX_VALUE, forward);
    Ranges.backward(core.stream(), EntryId.MIN, EntryId.MAX, Long.MAX_VALUE, backward);
    Collections.reverse(backward.entries);
    assertThat(forward.ids).isSorted().hasSize((int) core.stream().length());
    assertThat(backward.entries).isEqualTo(forward.entries);
  }

  /** Keeps values short, so that damage mostly lands on structure. */
  private static byte[] frozenSample(Random random) {
    CoreStream core = Examples.streamOf(4);
    core.createGroup("h", EntryId.MIN, 0);
    for (int ms = 5; ms < 12; ms++) {
      List<String> fields = random.nextBoolean() ? Examples.FIELDS : List.of("a", "", "b", "2");
      core.appendAt(ms, Collections.nCopies(1 + random.nextInt(3), fields));
      core.readNew(
          new Caller(ms % 3 == 0 ? "h" : "g", ms % 2 == 0 ? "a" : "b", ms),
          Take.upTo(3),
          false,
          ms + 9);
      core.delete(new EntryId(random.nextInt(ms), 0), References.KEEP);
      core.nack("g", new EntryId(random.nextInt(ms), 0), NackKind.FAIL, 0, true);
    }
    return core.freeze();
  }
}
