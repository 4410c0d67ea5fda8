package io.sluice.broker.user;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class TopicSetTest {
  @Property(tries = 20_000)
  void aPatternMatchesWhatItsRegularExpressionDoes(
      @ForAll @Chars({'a', 'b', '*'}) @StringLength(min = 1, max = 6) String pattern,
      @ForAll @Chars({'a', 'b', '*'}) @StringLength(max = 7) String name) {
    TopicSet set = new TopicSet();
    set.add(Name.of(pattern));

    assertThat(set.contains(Name.of(name))).isEqualTo(name.matches(pattern.replace("*", ".*")));
  }
}
