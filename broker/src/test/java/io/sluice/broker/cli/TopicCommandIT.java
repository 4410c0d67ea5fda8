package io.sluice.broker.cli;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.RespSocket;
import org.junit.jupiter.api.Test;

class TopicCommandIT extends BrokerFixture {
  private Program topic(String arguments) {
    String line = "topic " + arguments + " --server " + broker.url();
    return closeLater(new Program(directory, Program.command(Program.SLUICE_JAR, line.strip())));
  }

  @Test
  void setReplacesTheWholeRetentionAndSaysWhatItWas() {
    String first = "--max-age 7d --max-bytes 1536m --when-acked --discard-unacked";
    assertThat(topic("set t " + first.replace("1536m", "1.5g")).succeeded())
        .contains("retention     " + first + "\n", "before        no such topic\n");
    assertThat(topic("set t --max-count 2").succeeded())
        .contains("retention     --max-count 2\n", "before        " + first + "\n");

    RespSocket redis = closeLater(broker.resp());
    for (int i = 0; i < 5; i++) {
      redis.call("XADD t * value v");
    }
    eventually(() -> assertThat(redis.call("XLEN t")).isEqualTo(":2"));
    topic("set t --keep-all").succeeded();
    assertThat(topic("show t").succeeded())
        .contains("topic         t\n", "messages      2\n", "retention     --keep-all\n");
  }

  @Test
  void aMistakeIsOneLine() {
    topic("set t --max-age 7").assertFails(2, "--max-age 7 is not a time", "7d");
    topic("show t").assertFails(3, "There is no topic 't'");
  }
}
