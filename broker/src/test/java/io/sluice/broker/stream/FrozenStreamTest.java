package io.sluice.broker.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.IdempotentIds.Token;
import io.sluice.broker.stream.IdempotentIds.Use;
import io.sluice.broker.stream.IdempotentIds.Window;
import io.sluice.broker.testing.Seeds;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FrozenStreamTest {
  @Test
  void everyTruncationIsRefusedAndChargesNothing() {
    Seeds.forEach(
        3,
        random -> {
          byte[] frozen = FrozenSamples.draw(random);
          CoreStream core = new CoreStream(ThawTrial.LIMITS, Effects.IGNORED);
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
          byte[] frozen = FrozenSamples.draw(random);
          int survivors = 0;
          for (int trial = 0; trial < 400; trial++) {
            byte[] damaged = frozen.clone();
            do {
              damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(8));
            } while (random.nextInt(3) == 0);
            survivors += ThawTrial.thawsAndWorks(damaged, random) ? 1 : 0;
          }
          assertThat(survivors).as("trials that thawed").isBetween(1, 399);
        });
  }

  @Test
  void aLongPendingRunSurvives() {
    CoreStream core = new CoreStream(NodeLimits.DEFAULT, Effects.IGNORED);
    core.createGroup("g", EntryId.MIN, 0);
    core.group("g").hold(new PendingRun(new EntryId(1, 0), 200_000, Delivery.unowned(3, 9)));
    Delivery held = core.group("g").pending().get(new EntryId(1, 0));

    core.thaw(core.freeze());

    assertThat(core.group("g").pending().count()).isEqualTo(200_000);
    assertThat(core.group("g").pending().get(new EntryId(1, 199_999))).isNotNull().isEqualTo(held);
  }

  @Test
  void aWindowThatCouldRememberNothingIsRefused() {
    assertThat(thawsWith(new Window(1, 1), 5)).isTrue();
    assertThat(thawsWith(new Window(0, 1), 5)).isFalse();
    assertThat(thawsWith(new Window(1, 0), 5)).isFalse();
  }

  @Test
  void anIdempotentIdThatCouldNeverBeForgottenIsRefused() {
    long latestMs = Long.MAX_VALUE - Window.MAX_SECONDS * 1000L;
    assertThat(thawsWith(Window.DEFAULT, latestMs)).isTrue();
    assertThat(thawsWith(Window.DEFAULT, latestMs + 1)).isFalse();
  }

  private static boolean thawsWith(Window window, long usedAtMs) {
    CoreStream core = Examples.streamOf(1);
    IdempotentIds ids = core.stream().idempotentIds();
    ids.setWindow(window);
    ids.remember(new Use(new Token(Name.of("q"), Name.of("t")), new EntryId(1, 0), usedAtMs));
    return ThawTrial.thawsAndWorks(core.freeze(), new Random(1));
  }
}
