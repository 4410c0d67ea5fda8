package io.sluice.broker.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class ByteWriterTest {
  private final ByteWriter out = new ByteWriter(0);

  @Test
  void aVarintPutsItsLowBitsFirst() {
    out.writeVarint(300);
    assertThat(out.toByteArray()).containsExactly(0xAC, 0x02);
  }

  @Test
  void varintsOfEveryWidthReadBack() {
    for (int bit = 0; bit < Long.SIZE; bit++) {
      for (long value : new long[] {1L << bit, (1L << bit) - 1, -1L << bit}) {
        out.truncate(0);
        out.writeVarint(value);
        assertThat(out.length()).isEqualTo(Varints.size(value));
        assertThat(out.reader().readVarint()).isEqualTo(value);
      }
    }
  }

  @Test
  void aSectionSizedAfterwardsMatchesOneSizedBeforehand() {
    ByteWriter expected = new ByteWriter(0);
    for (int size : new int[] {0, 127, 128, 16_383, 16_384}) {
      byte[] content = new byte[size];
      new Random(size).nextBytes(content);
      int start = out.beginSized();
      out.writeBytes(content);
      out.endSized(start);
      expected.writeSized(content, 0, size);
    }
    assertThat(out.toByteArray()).isEqualTo(expected.toByteArray());
  }

  @Test
  void aResetGivesUpOnlyAnOutgrownArray() {
    out.advance(100);
    out.reset(100);
    assertThat(out.array()).hasSize(100);
    out.reset(99);
    assertThat(out.array()).isEmpty();
  }
}
