package io.sluice.broker.stream;

import org.jspecify.annotations.Nullable;

/**
 * Makes entries pending for one consumer. Told of them one by one, it changes the pending list, and
 * so writes to the journal, once per run.
 */
final class Handover {
  private final Group group;
  private final GroupConsumer consumer;
  private @Nullable Delivery delivery;
  private long ms;
  private long seq;
  private int length;

  Handover(Group group, GroupConsumer consumer) {
    this.group = group;
    this.consumer = consumer;
  }

  void add(
      long entryMs,
      long entrySeq,
      long deliveredAtMs,
      long count,
      long dueAtMs,
      Failures failures) {
    if (delivery == null
        || delivery.deliveredAtMs() != deliveredAtMs
        || delivery.count() != count
        || delivery.dueAtMs() != dueAtMs
        || delivery.failures().count() != failures.count()) {
      flush();
      delivery = new Delivery(consumer, deliveredAtMs, count, dueAtMs, 0, failures.withoutError());
    }
    flushUnlessNext(entryMs, entrySeq);
    if (length++ == 0) {
      ms = entryMs;
      seq = entrySeq;
    }
  }

  /** Brings the pending list up to date, unless this ID would continue the run in hand. */
  void flushUnlessNext(long entryMs, long entrySeq) {
    if (entryMs != ms || entrySeq != seq + length || entrySeq == 0) {
      flush();
    }
  }

  void flush() {
    if (delivery != null && length > 0) {
      group.hold(new PendingRun(new EntryId(ms, seq), length, delivery));
      length = 0;
    }
  }

  /** Flushes, and marks the consumer as active if it was given anything. */
  void finish(long nowMs) {
    flush();
    if (delivery != null) {
      group.noteActive(consumer, nowMs);
    }
  }
}
