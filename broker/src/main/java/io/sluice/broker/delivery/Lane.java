package io.sluice.broker.delivery;

import org.jspecify.annotations.Nullable;

/** The pending messages of one key, as a list of {@link Slots} in ID order. */
final class Lane {
  static final int MEMORY_BYTES = 64;

  /** Stands for the key. Two keys that share one are only kept in order with each other too. */
  long hash;

  @Nullable Lane nextInTable;

  int head = Slots.NONE;
  int tail;

  /** The first that is not in flight. */
  int front = Slots.NONE;

  /** The front, while that may be delivered. */
  int readySlot = Slots.NONE;

  int inFlight;

  /** Whose the key is, while any of its messages is in flight. */
  @Nullable Holder holder;

  /** Whether the holder may be given more. */
  boolean open;

  boolean isEmpty() {
    return head == Slots.NONE;
  }
}
