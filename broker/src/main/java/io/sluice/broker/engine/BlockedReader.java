package io.sluice.broker.engine;

/** A consumer that found nothing to read, and waits. */
public interface BlockedReader {
  /** Tells whether it takes messages that are due again, besides new ones. */
  boolean takesRetries();

  /**
   * Called once, inside an operation, when one of its groups has something for it or has been
   * deleted. It must then read or give up, and may block again.
   */
  void wake();
}
