package io.sluice.broker.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class GlobTest {
  @Property(tries = 3000)
  void starsAndMarksMatchAsTheirRegularExpressionDoes(
      @ForAll @Chars({'a', 'b', '*', '?'}) @StringLength(max = 7) String pattern,
      @ForAll @Chars({'a', 'b'}) @StringLength(max = 9) String name) {
    assertThat(new Glob(pattern).matches(Name.of(name)))
        .isEqualTo(name.matches(pattern.replace("?", ".").replace("*", ".*")));
  }

  @Test
  @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void manyStarsDoNotMultiplyTheWork() {
    assertThat(new Glob("a*".repeat(500) + "b").matches(Name.of("a".repeat(1024)))).isFalse();
  }
}
