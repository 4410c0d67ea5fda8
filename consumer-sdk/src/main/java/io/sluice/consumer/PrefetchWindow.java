package io.sluice.consumer;

import io.sluice.v1.SubscribeRequest;

/**
 * Decides how far ahead of its handler a subscription reads: about a tenth of a second of work. A
 * quick handler never waits for the network, and a slow one does not hoard what others could do.
 */
final class PrefetchWindow {
  /** Below the most that one request may settle, since all of a window may be settled at once. */
  static final int MAX_MESSAGES = 32_768;

  private static final int MAX_BYTES = 8 << 20;
  private static final long WORK_NANOS = 100_000_000;
  private static final int MAX_GROWTH = 4;

  private final int maxMessages;
  private int messages = 1;

  // The credit that has been granted and has not come back as handled messages.
  private int grantedMessages;
  private long grantedBytes;

  PrefetchWindow(int maxMessages) {
    this.maxMessages = maxMessages;
  }

  /** Starts again with no credit, and with no opinion of the handler's pace. */
  void restart() {
    messages = 1;
    grantedMessages = 0;
    grantedBytes = 0;
  }

  void messagesHandled(int count) {
    grantedMessages -= count;
  }

  void batchFinished(int chargedBytes, long nanosPerMessage) {
    grantedBytes -= chargedBytes;
    long wanted = Math.min(WORK_NANOS / Math.max(1, nanosPerMessage), (long) messages * MAX_GROWTH);
    messages = (int) Math.max(1, Math.min(wanted, maxMessages));
  }

  /** Adds the credit that fills the window again. */
  void grant(SubscribeRequest.Builder request) {
    if (grantedMessages < messages) {
      request.setCreditMessages(messages - grantedMessages);
      grantedMessages = messages;
    }
    request.setCreditBytes((int) (MAX_BYTES - grantedBytes));
    grantedBytes = MAX_BYTES;
  }
}
