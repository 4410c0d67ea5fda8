package io.sluice.broker.stream;

import org.jspecify.annotations.Nullable;

/** Keeps something that is worked out from a group's pending list, and is not stored. */
public interface PendingWatcher {
  /** Comes after the entries have entered a state, or with none, have stopped being pending. */
  void changed(Tile ids, @Nullable Delivery state);
}
