package io.sluice.broker.stream;

import java.util.List;

/** Pending entries with consecutive IDs, all in one millisecond and all in the same state. */
public record PendingRun(EntryId first, int length, Delivery delivery) {
  public EntryId last() {
    return first.plus(length - 1);
  }

  /** Returns the part that ends no later than the ID, which must not be below {@link #first}. */
  PendingRun upTo(EntryId id) {
    return last().isAfter(id)
        ? new PendingRun(first, (int) (id.seq() - first.seq()) + 1, delivery)
        : this;
  }

  /** Returns the same entries in another state. */
  public PendingRun with(Delivery newDelivery) {
    return new PendingRun(first, length, newDelivery);
  }

  List<Tile> tiles() {
    return Tile.ofRange(first, length);
  }

  /** Returns the IDs of a run that the pending list has given. */
  public Tile tile() {
    return Tile.of(first).with((-1L >>> -length) << first.seq());
  }
}
