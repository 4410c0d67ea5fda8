package io.sluice.broker.engine;

/** A reader that found nothing to read, and waits. */
@FunctionalInterface
public interface BlockedReader {
  /**
   * Called once, inside an operation, when there is something for it, or when one of its groups has
   * been deleted or has moved to another key. It must then read or give up, and may block again.
   */
  void wake();
}
