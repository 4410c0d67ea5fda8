package io.sluice.broker.disk;

import java.util.List;
import java.util.Random;

/** Decides which unsynced changes had reached the disk when the power went. */
final class PowerCut {
  private enum Mood {
    ALL_LOST,
    ALL_KEPT,
    PREFIX,
    RANDOM
  }

  private final Random random;
  private final Mood mood;
  private final boolean leavesGarbage;
  private final long firstLostOrder;

  PowerCut(Random random, List<Unsynced<?>> changes) {
    this.random = random;
    this.mood = Mood.values()[random.nextInt(Mood.values().length)];
    this.leavesGarbage = random.nextInt(3) == 0;
    this.firstLostOrder =
        changes.isEmpty() ? 0 : changes.get(random.nextInt(changes.size())).order();
  }

  /** Returns the version that survives, of the durable one and those since. */
  <T> T pick(T durable, List<Unsynced<T>> since) {
    int arrived = countArrived(since);
    return arrived == 0 ? durable : since.get(arrived - 1).value();
  }

  boolean keeps(Unsynced<?> change) {
    return countArrived(List.of(change)) == 1;
  }

  /** Returns what a sector holds if the file grew over it and no write arrived. */
  byte[] unwrittenSector() {
    byte[] sector = new byte[FileContents.SECTOR_BYTES];
    if (leavesGarbage && random.nextBoolean()) {
      random.nextBytes(sector);
    }
    return sector;
  }

  private int countArrived(List<? extends Unsynced<?>> changes) {
    return switch (mood) {
      case ALL_LOST -> 0;
      case ALL_KEPT -> changes.size();
      case PREFIX ->
          (int) changes.stream().filter(change -> change.order() < firstLostOrder).count();
      case RANDOM -> random.nextInt(changes.size() + 1);
    };
  }
}
