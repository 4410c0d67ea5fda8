package io.sluice.broker.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class NameTest {
  private static final Name NOT_UTF8 = Name.copyOf(new byte[] {(byte) 0xFF}, 0, 1);

  @Test
  void ordersBytesAsUnsigned() {
    assertThat(List.of(Name.EMPTY, Name.of("a"), Name.of("ab"), Name.of("é"), NOT_UTF8)).isSorted();
  }

  @Test
  void differentNamesHaveDifferentTexts() {
    assertThat(Name.of("é")).hasToString("é");
    assertThat(NOT_UTF8).hasToString("\\xff");
    assertThat(Name.of("\\xff")).hasToString("\\x5cxff");
  }

  @Test
  void readsBackEqual() {
    ByteWriter out = new ByteWriter(0);
    NOT_UTF8.writeTo(out);
    assertThat(Name.readFrom(out.reader())).isEqualTo(NOT_UTF8).hasSameHashCodeAs(NOT_UTF8);
  }
}
