package io.sluice.broker.engine;

import io.sluice.broker.engine.Wait.Place;
import org.jspecify.annotations.Nullable;

/** The readers that wait on one group or one key. It exists only while there are some. */
abstract sealed class Line permits GroupLine, TailLine {
  /** Whether {@link BlockedReaders} is already going to look at it. */
  boolean queued;

  abstract void add(Place place);

  abstract void remove(Place place);

  /** Returns the first reader that has something to read, if any has. */
  abstract @Nullable Place nextToWake();
}
