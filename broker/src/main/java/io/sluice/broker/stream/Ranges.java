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
    NodeList nodes = stream.nodes();
    Entry window = new Entry();
    long[] places = new long[0];
    long taken = 0;
    int last = Math.min(nodes.indexOfCeiling(high), nodes.count() - 1);
    for (int index = last; index >= 0 && !low.isAfter(nodes.get(index).lastId()); index--) {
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
          return taken;
        }
        taken++;
      }
    }
    return taken;
  }
}
