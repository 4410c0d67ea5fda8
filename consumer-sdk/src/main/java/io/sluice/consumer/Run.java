package io.sluice.consumer;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The messages that one slot works on. Either they start and end together, or they are a sequence,
 * which its thread goes through with no lock until one fails: so taking a message shows that those
 * before it have succeeded. All but {@link #next} is guarded by the {@link Lineup}'s lock.
 */
final class Run {
  /** While the clock moves less than this between readings, it is read for one message in 16. */
  private static final long QUICK_NANOS = 5_000;

  private static final int QUICK_STRIDE = 16;

  final long startNanos;

  /** The keys that nobody else may work on meanwhile. */
  final List<KeyLines.Line> lines;

  private final Ordering ordering;
  private final boolean sequence;
  private final AtomicInteger taken;
  private List<Message> messages;
  private int end;
  private int collected;

  // These belong to the thread of a sequence.
  private int currentIndex = -1;
  private long clockNanos;
  private int untilClock;

  Run(
      List<Message> messages,
      List<KeyLines.Line> lines,
      Ordering ordering,
      boolean sequence,
      long startNanos) {
    this.messages = messages;
    this.lines = lines;
    this.ordering = ordering;
    this.sequence = sequence;
    this.startNanos = startNanos;
    this.clockNanos = startNanos;
    this.end = messages.size();
    this.taken = new AtomicInteger(sequence ? 0 : end);
  }

  /** Returns the next message of a sequence, unless it has been cut or the lease has run out. */
  @Nullable Message next(Lease lease) {
    int index = currentIndex + 1;
    if (index >= messages.size()) {
      return null;
    }
    Message message = messages.get(index);
    // Starting late would break a key's order. With no key it is only one more duplicate.
    if ((--untilClock <= 0 || ordering.hasKey(message)) && !isLeased(lease)) {
      return null;
    }
    if (!taken.compareAndSet(index, index + 1)) {
      return null;
    }
    currentIndex = index;
    return message;
  }

  private boolean isLeased(Lease lease) {
    long nowNanos = System.nanoTime();
    untilClock = nowNanos - clockNanos < QUICK_NANOS ? QUICK_STRIDE : 1;
    clockNanos = nowNanos;
    return lease.covers(nowNanos);
  }

  /** Returns the messages of a run that is no sequence. Its own thread needs no lock for this. */
  List<Message> messages() {
    return messages;
  }

  /** Tells its own thread which message it is working on, or the first of them. */
  @Nullable Message current() {
    return messages.isEmpty() ? null : messages.get(Math.max(0, currentIndex));
  }

  /** Leaves only some messages in a run that is no sequence. */
  void keep(List<Message> rest) {
    messages = rest;
    end = rest.size();
  }

  int started() {
    return Math.min(taken.get(), end);
  }

  /** Takes away the messages that have not started. One may be running. */
  List<Message> cut() {
    int uncut = end;
    end = Math.min(taken.getAndSet(messages.size()), end);
    return messages.subList(end, uncut);
  }

  /** Returns the messages of a sequence that have succeeded since the last call. */
  List<Message> collectSucceeded() {
    int from = collected;
    collected = sequence ? Math.max(0, started() - 1) : 0;
    return messages.subList(from, collected);
  }

  /** Returns the messages that were running at that call. */
  List<Message> running() {
    return messages.subList(collected, runningEnd());
  }

  /** Returns those behind them. */
  List<Message> waiting() {
    return messages.subList(runningEnd(), end);
  }

  private int runningEnd() {
    return sequence ? Math.min(collected + 1, end) : end;
  }
}
