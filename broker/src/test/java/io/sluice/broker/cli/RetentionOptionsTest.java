package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.client.Retention;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class RetentionOptionsTest {
  private static Retention parse(String line) {
    String[] words = line.isEmpty() ? new String[0] : line.split(" ");
    return CommandLine.populateCommand(new RetentionOptions(), words).toRetention();
  }

  @Test
  void amountsAreReadInTheirUnitsAndWrittenInTheLargestThatFits() {
    Retention retention = parse("--max-age 1.5h --max-bytes 10G");
    assertThat(retention.maxAge()).hasValue(Duration.ofMinutes(90));
    assertThat(retention.maxBytes()).hasValue(10L << 30);
    assertThat(RetentionOptions.format(retention)).isEqualTo("--max-age 90m --max-bytes 10g");
    String odd = "--max-age 1001ms --max-bytes 1025";
    assertThat(RetentionOptions.format(parse(odd))).isEqualTo(odd);
  }

  @Test
  void whatCouldBeMisreadIsRefused() {
    Map.of(
            "",
            "Give either",
            "--keep-all --max-count 1",
            "Give either",
            "--max-age 7",
            "is not a time",
            "--max-age 6M",
            "is not a time",
            "--max-age 0s",
            "above 0",
            "--max-bytes 10x",
            "is not a size",
            "--max-bytes 99999999t",
            "too large",
            "--max-count 0",
            "above 0",
            "--max-count -1",
            "is not a number",
            "--discard-unacked",
            "needs --max-age")
        .forEach(
            (line, words) ->
                assertThatThrownBy(() -> parse(line))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining(words));
  }
}
