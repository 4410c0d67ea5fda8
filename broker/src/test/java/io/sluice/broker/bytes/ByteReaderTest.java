package io.sluice.broker.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ByteReaderTest {
  @Test
  void stopsAtTheEndOfItsSliceAndNotOfTheArray() {
    byte[] bytes = {9, 2, 7, 7};
    assertThatThrownBy(new ByteReader(bytes, 1, 2)::skipSized).isInstanceOf(MalformedBytes.class);
    assertThatThrownBy(new ByteReader(bytes, 1, 0)::readByte).isInstanceOf(MalformedBytes.class);
    assertThat(new ByteReader(bytes, 1, 3).skipSized()).isEqualTo(2);
  }

  @Test
  void refusesAVarintOfMoreThanSixtyFourBits() {
    byte[] elevenBytes = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 0};
    byte[] sixtyFiveBits = {-1, -1, -1, -1, -1, -1, -1, -1, -1, 2};
    assertThatThrownBy(new ByteReader(elevenBytes, 0, 11)::readVarint)
        .isInstanceOf(MalformedBytes.class);
    assertThatThrownBy(new ByteReader(sixtyFiveBits, 0, 10)::readVarint)
        .isInstanceOf(MalformedBytes.class);
  }

  @Test
  void refusesSizesThatANarrowingCastWouldLetThrough() {
    for (long size : new long[] {-1, 1L << 32}) {
      ByteWriter out = new ByteWriter(0);
      out.writeVarint(size);
      assertThatThrownBy(out.reader()::skipSized).isInstanceOf(MalformedBytes.class);
      assertThatThrownBy(() -> out.reader().readInt(10)).isInstanceOf(MalformedBytes.class);
    }
  }
}
