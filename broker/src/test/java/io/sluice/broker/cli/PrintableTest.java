package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PrintableTest {
  @Test
  void whatCouldSteerATerminalIsEscapedAndWordsAreNot() {
    assertThat(Printable.of("größe 😀 \\")).isEqualTo("größe 😀 \\");
    assertThat(Printable.of("a\n\033" + (char) 0x9b + (char) 0x202e))
        .isEqualTo("a\\x0a\\x1b\\xc2\\x9b\\xe2\\x80\\xae");
    assertThat(Printable.of(new byte[] {'a', (byte) 0xff, 'b', (byte) 0xe2, (byte) 0x82}))
        .isEqualTo("a\\xffb\\xe2\\x82");
  }

  @Test
  void aLongTextIsCutBetweenCharacters() {
    assertThat(Printable.shortened("😀".repeat(3).getBytes(UTF_8), 3)).isEqualTo("😀".repeat(3));
    assertThat(Printable.shortened("😀".repeat(9).getBytes(UTF_8), 3))
        .isEqualTo("😀".repeat(3) + "...");
  }
}
