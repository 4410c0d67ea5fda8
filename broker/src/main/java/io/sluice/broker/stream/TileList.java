package io.sluice.broker.stream;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Gathers IDs into tiles. Rising IDs make the fewest. */
public final class TileList {
  private final List<Tile> finished = new ArrayList<>();
  private long ms;
  private long base;
  private long mask;

  public void add(long idMs, long idSeq) {
    if (idMs != ms || Tile.baseOf(idSeq) != base) {
      finishTile();
      ms = idMs;
      base = Tile.baseOf(idSeq);
    }
    mask |= 1L << idSeq;
  }

  /** Hands over the tiles, and is then empty. */
  public void drainTo(Consumer<Tile> action) {
    finishTile();
    finished.forEach(action);
    finished.clear();
  }

  private void finishTile() {
    if (mask != 0) {
      finished.add(new Tile(ms, base, mask));
      mask = 0;
    }
  }
}
