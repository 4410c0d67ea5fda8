package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.consumer.Message;
import io.sluice.consumer.Outcome;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class LateAckTest extends SdkFixture {
  @Test
  void aLateAckCannotPassAnEarlierMessageOfItsKey() {
    for (String key : new String[] {"k", null, "k"}) {
      producer.send("t", key, bytes("v")).join();
      pause(2);
    }
    List<Message> held = consumer.fetch("t", "g", 3, Duration.ZERO).join();
    // As when a subscription ends, all three are due at once.
    assertThat(closeLater(broker.resp()).call("XGROUP DELCONSUMER t g sluice")).isEqualTo(":3");
    consumer.fetch("t", "g", 1, Duration.ZERO).join();

    assertThat(consumer.ack(List.of(held.get(0), held.get(2))).join())
        .isNotEqualTo(List.of(Outcome.STALE, Outcome.OK));
  }
}
