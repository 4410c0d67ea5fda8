package io.sluice.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutgoingMessageTest {
  private final OutgoingMessage message = OutgoingMessage.of("t", "v");

  @Test
  void aChangeLeavesTheOriginalAlone() {
    OutgoingMessage one = message.withHeader("a", "1").withDelay(Duration.ofSeconds(1));
    OutgoingMessage two = one.withHeader("a", "2").withDeliverAt(Instant.ofEpochMilli(5));

    assertThat(one.headers()).containsExactly(Header.of("a", "1"));
    assertThat(two.headers()).containsExactly(Header.of("a", "1"), Header.of("a", "2"));
    assertThat(List.of(one.delay(), two.delay()))
        .containsExactly(Duration.ofSeconds(1), Duration.ZERO);
  }

  @Test
  void whatWouldFailAWholeBatchIsRefusedBeforeItIsSent() {
    assertThatIllegalArgumentException().isThrownBy(() -> message.withDelay(Duration.ofDays(367)));
    assertThatIllegalArgumentException().isThrownBy(() -> message.withDelay(Duration.ofMillis(-1)));
    assertThatIllegalArgumentException().isThrownBy(() -> message.withDeliverAt(Instant.MAX));
    assertThatIllegalArgumentException().isThrownBy(() -> message.withDedupId(""));
    assertThatIllegalArgumentException().isThrownBy(() -> message.withDedupId(new byte[1025]));
  }
}
