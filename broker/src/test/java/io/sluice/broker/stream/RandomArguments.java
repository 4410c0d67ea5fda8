package io.sluice.broker.stream;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Draws arguments that mostly hit what a stream holds, and otherwise lie on a boundary. */
final class RandomArguments {
  private static final long[] EDGES = {
    0, 1, Long.MAX_VALUE - 1, Long.MAX_VALUE, Long.MIN_VALUE, -4, -2, -1
  };
  private static final List<List<String>> NAMES =
      List.of(List.of("f"), List.of("a", "b"), List.of(""), List.of("a", "a", "n".repeat(130)));

  private final Random random;
  private final CoreStream core;
  private final boolean reachesEdges;
  private List<String> names = NAMES.get(0);

  RandomArguments(Random random, CoreStream core) {
    this.random = random;
    this.core = core;
    this.reachesEdges = random.nextBoolean();
  }

  boolean oneIn(int odds) {
    return random.nextInt(odds) == 0;
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  References references() {
    return oneOf(List.of(References.values()));
  }

  /** Shortens a count of consecutive IDs so that they fit in their millisecond. */
  static int fitting(EntryId first, int count) {
    return first.seq() < 0 && first.seq() > -count ? (int) -first.seq() : count;
  }

  /** Returns an ID that is usually above the last. */
  EntryId newId() {
    EntryId last = core.stream().lastId();
    if (reachesEdges && oneIn(6)) {
      return new EntryId(oneIn(12) ? edge() : last.ms() + random.nextInt(2), edge());
    }
    return switch (random.nextInt(8)) {
      case 0 -> anyId();
      case 1, 2 -> new EntryId(last.ms() + 1 + random.nextInt(200), random.nextInt(3));
      case 3 -> last.plus(2);
      default -> last.plus(1);
    };
  }

  /** Returns a live ID, a neighbour of one, or one of the IDs that the stream remembers. */
  EntryId anyId() {
    Stream stream = core.stream();
    if (oneIn(8) || stream.length() == 0) {
      return oneOf(
          List.of(EntryId.MIN, stream.lastId(), stream.lastId().plus(1), stream.maxDeletedId()));
    }
    EntryId[] found = new EntryId[1];
    Ranges.forward(
        stream,
        EntryId.MIN,
        EntryId.MAX,
        1 + random.nextLong(stream.length()),
        (entry, count) -> {
          found[0] = entry.id();
          return true;
        });
    return oneIn(5) ? found[0].plus(random.nextInt(3) - 1) : found[0];
  }

  EntryId likelyPendingId(String group) {
    PendingRun run =
        core.group(group).pending().first(oneIn(3) ? EntryId.MIN : anyId(), PendingFilter.ALL);
    return run == null || oneIn(5) ? anyId() : run.first().plus(random.nextInt(run.length()));
  }

  /** Returns IDs with runs, jumps and repeats. */
  List<EntryId> idsToClaim(String group) {
    List<EntryId> ids = new ArrayList<>(List.of(likelyPendingId(group)));
    while (!oneIn(4)) {
      ids.add(oneOf(List.of(ids.get(ids.size() - 1).plus(1), oneOf(ids), likelyPendingId(group))));
    }
    return ids;
  }

  List<List<String>> entries(int count) {
    return IntStream.range(0, count).mapToObj(i -> fields()).toList();
  }

  List<String> fields() {
    if (oneIn(6)) {
      names = oneOf(NAMES);
    }
    List<String> fields = new ArrayList<>();
    for (String name : names) {
      fields.add(name);
      fields.add(
          oneIn(15)
              ? "x".repeat(oneIn(10) ? 17_000 : oneOf(List.of(0, 0, 126, 127, 128, 600)))
              : "v" + random.nextInt(1000));
    }
    return fields;
  }

  private long edge() {
    return EDGES[random.nextInt(EDGES.length)];
  }
}
