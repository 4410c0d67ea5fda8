package io.sluice.broker.keyspace;

import io.sluice.broker.stream.Stream;
import java.util.Comparator;
import java.util.NavigableSet;

/**
 * A stream's place in a keyspace.
 *
 * @param serial rises with each new key, and is what a scan's cursor names
 */
record Slot(Stream stream, long serial, long expiresAtMs) {
  /** A place in the index of expiry times. */
  static final int EXPIRY_BYTES = 40;

  static final Comparator<Slot> BY_SERIAL = Comparator.comparingLong(Slot::serial);
  static final Comparator<Slot> BY_EXPIRY =
      Comparator.comparingLong(Slot::expiresAtMs).thenComparing(BY_SERIAL);

  /** Returns the part of a set in {@link #BY_SERIAL} order that goes no higher than a serial. */
  static NavigableSet<Slot> upTo(NavigableSet<Slot> slots, long serial) {
    return slots.isEmpty() ? slots : slots.headSet(new Slot(slots.first().stream, serial, 0), true);
  }

  /** Returns the rest of that set. */
  static NavigableSet<Slot> after(NavigableSet<Slot> slots, long serial) {
    return slots.isEmpty()
        ? slots
        : slots.tailSet(new Slot(slots.first().stream, serial, 0), false);
  }

  boolean hasExpired(long nowMs) {
    return expiresAtMs != Keyspace.NO_EXPIRY && nowMs > expiresAtMs;
  }
}
