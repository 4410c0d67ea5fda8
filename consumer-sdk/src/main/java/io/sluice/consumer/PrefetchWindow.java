package io.sluice.consumer;

import io.sluice.v1.SubscribeRequest;

/**
 * Decides how far ahead of its handlers a subscription reads: about a tenth of a second of work. A
 * quick handler never waits for the network, and a slow one does not hoard what others could do.
 * One key gets one handler's share of that. Confined to the channel's thread.
 */
final class PrefetchWindow {
  /** Below the most that one request may settle, since all of a window may be settled at once. */
  static final int MAX_MESSAGES = 32_768;

  private static final int MAX_BYTES = 8 << 20;
  private static final long WORK_NANOS = 100_000_000;
  private static final int MAX_GROWTH = 4;

  private final Shape shape;
  private final int maxMessages;

  /**
   * Each stream begins with one. The broker blames a lost connection on the oldest message held, so
   * a message that kills the process must soon be that one.
   */
  private int messages = 1;

  private long quietSinceNanos;
  private long parkedBytesEach = 1;

  // What the broker has been told, and has not used.
  private int creditMessages;
  private long creditBytes;
  private int maxPerKey;

  PrefetchWindow(Shape shape, int maxMessages) {
    this.shape = shape;
    this.maxMessages = maxMessages;
  }

  /** Starts again on a new stream. */
  void restart() {
    messages = 1;
    dropCredit();
  }

  /**
   * Has no credit from now on, and reads nothing ahead until the handlers have shown their pace.
   */
  void dropCredit() {
    messages = Math.min(messages, shape.concurrency() * shape.batchMessages());
    creditMessages = 0;
    creditBytes = 0;
    maxPerKey = 0;
  }

  void arrived(int count, int chargedBytes) {
    quietSinceNanos = System.nanoTime();
    creditMessages -= count;
    creditBytes -= chargedBytes;
  }

  /** Adapts to the latest results, and adds the credit that fills the window again. */
  void grant(SubscribeRequest.Builder request, Results results, Lineup.Load load) {
    adapt(results, load);
    if (load.paused()) {
      return;
    }
    // What is parked behind a slow key is no work for the other handlers.
    int unparked = load.messages() - load.parkedMessages();
    // A handler is no less busy for having a short batch.
    int busy = load.runs() * Math.min(shape.batchMessages(), messages / width(load));
    int ahead = Math.max(unparked, busy);
    int room = Math.min(messages - ahead, maxMessages - load.messages()) - creditMessages;
    if (room > 0) {
      request.setCreditMessages(room);
      creditMessages += room;
    }
    long roomBytes = MAX_BYTES - load.bytes() - creditBytes;
    if (roomBytes > 0) {
      request.setCreditBytes((int) roomBytes);
      creditBytes += roomBytes;
    }
    int share = keyShare(load);
    if (share != maxPerKey) {
      request.setMaxPerKey(share);
      maxPerKey = share;
    }
  }

  private void adapt(Results results, Lineup.Load load) {
    long grown = (long) messages * MAX_GROWTH;
    if (results.handled > 0) {
      long nanosEach = Math.max(1, results.handlerNanos / results.handled);
      resize(
          Math.min(grown, width(load) * Math.max(shape.batchMessages(), WORK_NANOS / nanosEach)));
    } else if (load.runs() > 0
        && messages < shape.concurrency()
        && System.nanoTime() - quietSinceNanos > WORK_NANOS) {
      // The first messages are slow, and the other handlers must not wait for them.
      resize(Math.min(grown, shape.concurrency()));
      quietSinceNanos = System.nanoTime();
    }
    if (load.parkedMessages() > 0) {
      parkedBytesEach = Math.max(1, load.parkedBytes() / load.parkedMessages());
    }
  }

  private int keyShare(Lineup.Load load) {
    long fair = Math.min(maxMessages, MAX_BYTES / parkedBytesEach) / shape.slots();
    return (int) Math.max(1, Math.min(fair, messages / width(load)));
  }

  private int width(Lineup.Load load) {
    return Math.max(shape.concurrency(), load.runs());
  }

  private void resize(long wanted) {
    messages = (int) Math.min(wanted, maxMessages);
  }
}
