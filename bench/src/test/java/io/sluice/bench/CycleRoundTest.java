package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.bench.CycleContender.Clients;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

final class CycleRoundTest {
  /** Delivers and confirms at once. A test sets a field to make it misbehave. */
  private static final class FakeClients implements Clients {
    final AtomicLong sent = new AtomicLong();
    Arrivals arrivals;
    boolean delivers = true;
    long maxPublishes = Long.MAX_VALUE;
    long maxAcks = Long.MAX_VALUE;
    boolean deleted;

    @Override
    public void send(byte[] value) {
      if (delivers) {
        arrivals.record(value);
      }
      sent.incrementAndGet();
    }

    @Override
    public void flush() {}

    @Override
    public long confirmedPublishes() {
      return Math.min(sent.get(), maxPublishes);
    }

    @Override
    public long confirmedAcks() {
      return Math.min(sent.get(), maxAcks);
    }

    @Override
    public void closeAndDelete() {
      deleted = true;
    }
  }

  private final FakeClients clients = new FakeClients();

  @Test
  void primesThenSendsThenDeletes() throws Exception {
    Round round = prepare();
    long primed = clients.confirmedAcks();
    round.run();
    assertThat(primed).isPositive();
    assertThat(clients.confirmedAcks() - primed).isEqualTo(100);
    assertThat(clients.deleted).isFalse();
    round.finish();
    assertThat(clients.deleted).isTrue();
  }

  @Test
  void failsWhenAnAckIsNeverConfirmed() throws Exception {
    Round round = prepare();
    clients.maxAcks = clients.confirmedAcks() + 99;
    assertThatThrownBy(round::run).hasMessageContaining("stalled");
  }

  @Test
  void failsWhenAPublishIsNeverConfirmed() throws Exception {
    Round round = prepare();
    clients.maxPublishes = clients.confirmedPublishes() + 99;
    assertThatThrownBy(round::run).hasMessageContaining("stalled");
  }

  @Test
  void failsWhenAcksAreCountedWithoutDeliveries() throws Exception {
    Round round = prepare();
    clients.delivers = false;
    assertThatThrownBy(round::run).hasMessageContaining("never arrived");
  }

  private Round prepare() throws Exception {
    CycleRound.Opener opener =
        arrivals -> {
          clients.arrivals = arrivals;
          return clients;
        };
    return CycleRound.prepare(opener, 100, 100, Duration.ofSeconds(1));
  }
}
