package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

final class PayloadPoolTest {
  @Test
  void refusesAPayloadThatIsOutOfTurnCutOrChanged() {
    PayloadPool payloads = new PayloadPool(100);
    byte[] value = payloads.payload(7);
    payloads.require(7, value);

    assertThatThrownBy(() -> payloads.require(6, value)).hasMessageContaining("in the place of 6");
    assertThatThrownBy(() -> payloads.require(7, Arrays.copyOf(value, 99)))
        .hasMessageContaining("wrong content");
    value[99]++;
    assertThatThrownBy(() -> payloads.require(7, value)).hasMessageContaining("wrong content");
  }
}
