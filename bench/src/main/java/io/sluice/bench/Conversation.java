package io.sluice.bench;

/** What one connection says: a batch of requests, then all its replies, then the next batch. */
interface Conversation {
  /** Writes the next batch, or returns false if the conversation is over. */
  boolean ask(RespBuffer out);

  /** Checks what has arrived, and returns true once the whole batch has been answered. */
  boolean hear(ReplyScanner in);
}
