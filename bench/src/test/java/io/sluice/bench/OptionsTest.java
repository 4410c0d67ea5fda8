package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
    "sprint, There is no benchmark",
  })
  void refusesBadInputInOneLine(String argument, String expected) {
    assertThatThrownBy(
            () -> {
              Options options = Options.parse(argument);
              Benchmark.named(options.benchmark).only(options.only);
            })
        .isInstanceOf(BenchFailure.class)
        .hasMessageContaining(expected)
        .hasMessageNotContaining("\n");
  }
}
