package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class ArrivalsTest {
  private final PayloadPool payloads = new PayloadPool(100);
  private final Arrivals arrivals = new Arrivals(payloads, 130);

  @Test
  void acceptsEveryMessageOnceInAnyOrder() {
    IntStream.range(0, 130).forEach(i -> arrivals.record(payloads.payload(129 - i)));
    assertThatCode(arrivals::requireComplete).doesNotThrowAnyException();
  }

  @Test
  void findsALostMessage() {
    IntStream.range(0, 130).filter(i -> i != 64).forEach(i -> arrivals.record(payloads.payload(i)));
    assertThatThrownBy(arrivals::requireComplete)
        .hasMessage("1 of 130 messages never arrived; the first is 64.");
  }

  @Test
  void findsADuplicate() {
    arrivals.record(payloads.payload(7));
    assertRefused(payloads.payload(7), "Message 7 arrived twice.");
  }

  @Test
  void findsAFlippedBitAnywhere() {
    for (int bit = 0; bit < 800; bit++) {
      byte[] value = payloads.payload(7);
      value[bit / 8] ^= (byte) (1 << (bit % 8));
      Arrivals fresh = new Arrivals(payloads, 130);
      fresh.record(value);
      assertThatThrownBy(fresh::requireNoFault, "bit %d", bit).isInstanceOf(BenchFailure.class);
    }
  }

  @Test
  void findsATruncatedMessage() {
    assertRefused(
        Arrays.copyOf(payloads.payload(7), 99), "A message arrived with 99 bytes instead of 100.");
  }

  @Test
  void findsAMessageThatWasNeverSent() {
    assertRefused(payloads.payload(130), "Message 130 arrived but was never sent.");
  }

  private void assertRefused(byte[] value, String fault) {
    arrivals.record(value);
    assertThatThrownBy(arrivals::requireComplete).hasMessage(fault);
  }
}
