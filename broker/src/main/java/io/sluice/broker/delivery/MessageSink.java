package io.sluice.broker.delivery;

import io.sluice.broker.stream.EntryVisitor;

/** A reply that takes messages until it is full. */
public interface MessageSink extends EntryVisitor {
  /** Returns how many more messages it might take: none once it has declined one. */
  int room();

  /** Returns the size after which it declines. */
  long maxBytes();

  /** Notes which partition the next messages are from. */
  default void enterPartition(int partition) {}
}
