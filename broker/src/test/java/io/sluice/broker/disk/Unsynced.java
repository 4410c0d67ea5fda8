package io.sluice.broker.disk;

import java.util.concurrent.atomic.AtomicLong;

/** A change that a power cut can take. Its {@code order} is only ever compared. */
record Unsynced<T>(long order, T value) {
  private static final AtomicLong NEXT_ORDER = new AtomicLong();

  Unsynced(T value) {
    this(NEXT_ORDER.getAndIncrement(), value);
  }
}
