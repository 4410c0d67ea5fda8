package io.sluice.broker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class BufferLimitsTest {
  private static List<Integer> mebibytes(long heapMib) {
    BufferLimits limits = BufferLimits.beside((heapMib << 20) / 2, false);
    return List.of(
        limits.replyBytes() >> 20,
        limits.commandBytes() >> 20,
        limits.transactionBytes() >> 20,
        (int) (limits.requestBytes() >> 20));
  }

  @Test
  void theLimitsAtBothEndsAreTheDocumentedOnes() {
    assertThat(mebibytes(64)).containsExactly(4, 8, 8, 24);
    assertThat(mebibytes(65_536)).containsExactly(128, 32, 64, 4096);
    assertThat(BufferLimits.beside(32L << 30, false).connections()).isEqualTo(10_000);
  }
}
