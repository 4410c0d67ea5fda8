package io.sluice.broker.stream;

/** Reads the live entries between two IDs, both included. Reading changes nothing. */
public final class Ranges {
  private static final int SLOTS_PER_PLACE = 3;

  private Ranges() {}

  /** Visits at most {@code count} entries, oldest first, and returns how many were taken. */
  public static long forward(
      Stream stream, EntryId low, EntryId high, long count, EntryVisitor visitor) {
    EntryCursor cursor = stream.cursor();
    long taken = 0;
    for (boolean more = cursor.seek(low); more && taken < count; more = cursor.next()) {
      if (cursor.isAfter(high) || !visitor.visit(cursor.entry(), 0)) {
        break;
      }
      taken++;
    }
    return taken;
  }

  /** The same, newest first. */
  public static long backward(
      Stream stream, EntryId low, EntryId high, long count, EntryVisitor visitor) {
    EntryLog log = stream.log();
    Backward walk = new Backward(low, high, count, visitor);
    int index = log.blockIndexOfCeiling(high);
    boolean more = index < log.blockCount() || walk.through(log.open());
    for (index = Math.min(index, log.blockCount() - 1); more && index >= 0; index--) {
      Block block = log.block(index);
      more = !block.endsBefore(low) && (block.startsAfter(high) || walk.through(block.nodes()));
    }
    return walk.taken;
  }

  private static final class Backward {
    long taken;
    private final EntryId low;
    private final EntryId high;
    private final long count;
    private final EntryVisitor visitor;

    Backward(EntryId low, EntryId high, long count, EntryVisitor visitor) {
      this.low = low;
      this.high = high;
      this.count = count;
      this.visitor = visitor;
    }

    /** Tells whether to go on to earlier nodes. */
    boolean through(NodeList nodes) {
      Entry window = new Entry();
      long[] places = new long[0];
      int last = Math.min(nodes.indexOfCeiling(high), nodes.count() - 1);
      for (int index = last; index >= 0 && !nodes.get(index).endsBefore(low); index--) {
        // A node decodes forward only, so note where its entries begin and then revisit them.
        Node node = nodes.get(index);
        if (places.length < (node.live + 1) * SLOTS_PER_PLACE) {
          places = new long[(node.live + 1) * SLOTS_PER_PLACE];
        }
        NodeScanner scanner = new NodeScanner(node);
        int end = 0;
        scanner.saveTo(places, end);
        while (scanner.nextLive() && scanner.compareTo(high) <= 0) {
          end += SLOTS_PER_PLACE;
          scanner.saveTo(places, end);
        }
        for (int place = end - SLOTS_PER_PLACE; place >= 0; place -= SLOTS_PER_PLACE) {
          scanner.restoreFrom(places, place);
          scanner.nextLive();
          if (taken == count
              || scanner.compareTo(low) < 0
              || !visitor.visit(scanner.show(window), 0)) {
            return false;
          }
          taken++;
        }
      }
      return taken < count;
    }
  }
}
