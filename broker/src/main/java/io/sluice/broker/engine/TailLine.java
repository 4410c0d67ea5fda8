package io.sluice.broker.engine;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.Wait.Place;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Stream;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The readers that follow a key with no group. They take nothing from each other. */
final class TailLine extends Line {
  private final NavigableSet<Place> places =
      new TreeSet<>(Comparator.comparing(TailLine::after).thenComparingLong(place -> place.ticket));
  private final Keyspace keyspace;
  private final Name key;
  private final Runnable onEmpty;

  TailLine(Keyspace keyspace, Name key, Runnable onEmpty) {
    this.keyspace = keyspace;
    this.key = key;
    this.onEmpty = onEmpty;
  }

  @Override
  void add(Place place) {
    places.add(place);
  }

  @Override
  void remove(Place place) {
    places.remove(place);
    if (places.isEmpty()) {
      onEmpty.run();
    }
  }

  @Override
  @Nullable Place nextToWake() {
    Stream stream = places.isEmpty() ? null : keyspace.get(key);
    return stream != null && stream.hasEntryAfter(after(places.first())) ? places.first() : null;
  }

  private static EntryId after(Place place) {
    return ((Interest.Tail) place.interest).after();
  }
}
