package io.sluice.consumer;

import io.sluice.v1.Receipt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Chooses what a subscription extends: all that it holds, except running messages whose delivery is
 * over. One that runs past the limit is nacked. Confined to the channel's thread.
 */
final class Extensions {
  /** The receipts name the running messages first, in this order. */
  record Round(List<Message> running, int messages, List<Receipt> receipts) {
    static final Round EMPTY = new Round(List.of(), 0, List.of());
  }

  private final Lineup lineup;
  private final long limitNanos;
  private final Set<Message> over = new HashSet<>();
  private Map<Message, Long> runningSinceNanos = Map.of();

  Extensions(Lineup lineup, long limitNanos) {
    this.lineup = lineup;
    this.limitNanos = limitNanos;
  }

  Round nextRound(long nowNanos) {
    long allowedNanos = Math.max(limitNanos, lineup.lease.deadlineNanos());
    ReceiptList unstarted = ReceiptList.inAnyOrder();
    Map<Message, Long> running = new HashMap<>();
    List<Message> extended = new ArrayList<>();
    List<Message> overdue = new ArrayList<>();
    for (Message message : lineup.listHeld(unstarted)) {
      long sinceNanos = runningSinceNanos.getOrDefault(message, nowNanos);
      running.put(message, sinceNanos);
      if (!over.contains(message)) {
        (nowNanos - sinceNanos < allowedNanos ? extended : overdue).add(message);
      }
    }
    runningSinceNanos = running;
    over.retainAll(running.keySet());
    if (!overdue.isEmpty()) {
      abandon(overdue, Duration.ofNanos(allowedNanos));
    }
    ReceiptList all = ReceiptList.inOrder();
    extended.forEach(all::add);
    all.addAll(unstarted);
    return new Round(extended, all.messages(), all.receipts());
  }

  /** Takes the places in the round of the messages that are no longer ours. */
  void foundStale(Round round, BitSet places) {
    places.get(0, round.running().size()).stream()
        .mapToObj(round.running()::get)
        .forEach(over::add);
  }

  private void abandon(List<Message> overdue, Duration allowed) {
    String error = "The handler was still running after %d ms.".formatted(allowed.toMillis());
    Dispatcher.LOG.log(System.Logger.Level.WARNING, "Giving up " + overdue.get(0) + ". " + error);
    over.addAll(overdue);
    lineup.abandon(overdue, Nack.retry(error));
  }
}
