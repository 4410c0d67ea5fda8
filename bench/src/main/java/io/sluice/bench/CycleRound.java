package io.sluice.bench;

import io.sluice.bench.CycleContender.Clients;
import java.time.Duration;

/** Publishes a round's messages and waits until the server has confirmed every publish and ack. */
final class CycleRound implements Round {
  /** These make the whole trip before the clock starts, which proves that the group has formed. */
  private static final int PRIMING_MESSAGES = 16;

  private final Clients clients;
  private final PayloadPool payloads;
  private final Arrivals arrivals;
  private final int total;
  private final Duration stallLimit;

  interface Opener {
    Clients open(Arrivals arrivals) throws Exception;
  }

  private CycleRound(Opener opener, int messages, int valueBytes, Duration stallLimit)
      throws Exception {
    this.stallLimit = stallLimit;
    total = PRIMING_MESSAGES + messages;
    payloads = new PayloadPool(valueBytes);
    arrivals = new Arrivals(payloads, total);
    clients = opener.open(arrivals);
  }

  static CycleRound prepare(Opener opener, int messages, int valueBytes, Duration stallLimit)
      throws Exception {
    CycleRound round = new CycleRound(opener, messages, valueBytes, stallLimit);
    round.cycle(0, PRIMING_MESSAGES);
    return round;
  }

  @Override
  public void run() throws InterruptedException {
    cycle(PRIMING_MESSAGES, total);
    arrivals
        .requireComplete(); // Before the consumer stops, so a late arrival cannot hide a miscount.
  }

  @Override
  public void finish() throws Exception {
    clients.closeAndDelete();
    arrivals.requireNoFault();
    if (clients.confirmedPublishes() != total || clients.confirmedAcks() != total) {
      throw new BenchFailure("The counts do not match: " + progress(total));
    }
  }

  private void cycle(int from, int to) throws InterruptedException {
    // A send may block for ever, so the thread that watches for a stall is a different one.
    Thread producer = new Thread(() -> publish(from, to), "producer");
    producer.setDaemon(true);
    producer.start();
    long lastConfirmed = -1;
    Deadline stall = new Deadline(stallLimit);
    while (clients.confirmedAcks() < to
        || clients.confirmedPublishes() < to
        || producer.isAlive()) {
      arrivals.requireNoFault();
      long confirmed = clients.confirmedPublishes() + clients.confirmedAcks();
      if (confirmed != lastConfirmed) {
        lastConfirmed = confirmed;
        stall = new Deadline(stallLimit);
      } else if (stall.hasPassed()) {
        throw new BenchFailure(
            "The round stalled for %d s: %s".formatted(stallLimit.toSeconds(), progress(to)));
      }
      Thread.sleep(2);
    }
  }

  private void publish(int from, int to) {
    try {
      for (int sequence = from; sequence < to; sequence++) {
        clients.send(payloads.payload(sequence));
      }
      clients.flush();
    } catch (Throwable e) {
      arrivals.fail(e);
    }
  }

  private String progress(int expected) {
    return "%d publishes and %d acks were confirmed for %d messages."
        .formatted(clients.confirmedPublishes(), clients.confirmedAcks(), expected);
  }
}
