package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class OptionsTest {
  @ParameterizedTest
  @CsvSource({
    "--rounds=0, --rounds must be from 1",
    "--rounds=many, --rounds",
    "--round-seconds=NaN, --round-seconds must be",
    "--warmup-seconds=-1, --warmup-seconds must be",
    "--value-bytes=3, --value-bytes must be from 4",
    "--fast, Unknown option",
    "--only=nats, There is no contender",
    "cycle --size=0.1, --size does not apply to cycle",
    "scale --round-seconds=1, --round-seconds does not apply to scale",
    "memory --size=0, --size must be from 0.001",
    "sprint, There is no benchmark",
    "resp --rows=xadd-2, There is no row 'xadd-2'. Choose from: xadd-1",
    "resp --rows=xrange --only=redis-always, There is no contender",
    "resp --value-bytes=1025, --value-bytes must be from 4 to 1024",
  })
  void refusesBadInputInOneLine(String arguments, String expected) {
    assertThatThrownBy(() -> Options.parse(arguments.split(" ")).selectedRows())
        .isInstanceOf(BenchFailure.class)
        .hasMessageContaining(expected)
        .hasMessageNotContaining("\n");
  }

  @Test
  void keepsTheNamedRowsInTheOrderGiven() {
    assertThat(Options.parse("resp", "--rows=xrange,xadd-128").selectedRows())
        .extracting(Row::name)
        .containsExactly("xrange", "xadd-128");
  }

  @Test
  void dropsRowsWithoutANamedContender() {
    assertThat(Options.parse("resp", "--only=redis-memory").selectedRows())
        .allSatisfy(
            row ->
                assertThat(row.contenders())
                    .extracting(Contender::name)
                    .containsExactly("redis-memory"))
        .extracting(Row::name)
        .containsExactly("xrange", "xreadgroup", "xautoclaim");
  }

  @Test
  void measuresTheCycleForAMinuteUnlessTheRoundsAreSet() {
    assertThat(Options.parse("cycle").leastSeconds()).isEqualTo(60);
    assertThat(Options.parse("cycle", "--rounds=1").leastSeconds()).isZero();
    assertThat(Options.parse("cycle", "--round-seconds=1").leastSeconds()).isZero();
  }

  @Test
  void takesTheBenchmarksTimingUnlessOneIsGiven() {
    assertThat(Options.parse("cycle").warmupSeconds()).isEqualTo(30);
    assertThat(Options.parse("resp").warmupSeconds()).isEqualTo(15);
    assertThat(Options.parse("resp", "--warmup-seconds=0").warmupSeconds()).isZero();
  }
}
