package io.sluice.broker.engine;

import java.util.ArrayList;
import java.util.List;

/** One blocked reader's places in line. */
public final class Wait {
  /** A place in one line. A lower ticket came earlier. */
  static final class Place {
    final Wait owner;
    final Line line;
    final Interest interest;
    final long ticket;

    private Place(Wait owner, Line line, Interest interest, long ticket) {
      this.owner = owner;
      this.line = line;
      this.interest = interest;
      this.ticket = ticket;
    }
  }

  private final BlockedReader reader;
  private final List<Place> places = new ArrayList<>(1);

  Wait(BlockedReader reader) {
    this.reader = reader;
  }

  /** Leaves every line. It does nothing if the reader has been woken. */
  public void cancel() {
    places.forEach(place -> place.line.remove(place));
    places.clear();
  }

  void join(Line line, Interest interest, long ticket) {
    Place place = new Place(this, line, interest, ticket);
    places.add(place);
    line.add(place);
  }

  void wake() {
    cancel();
    reader.wake();
  }
}
