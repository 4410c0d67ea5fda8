package io.sluice.broker.stream;

import io.sluice.broker.stream.StreamOperations.Caller;
import java.util.Arrays;
import java.util.List;

/** Shorthand for tests that spell out their values. */
final class Examples {
  static final long NOW = 1000;
  static final List<String> FIELDS = List.of("f", "v");

  private Examples() {}

  static EntryId id(String text) {
    int dash = text.indexOf('-');
    return new EntryId(
        Long.parseUnsignedLong(text.substring(0, dash)),
        Long.parseUnsignedLong(text.substring(dash + 1)));
  }

  static List<EntryId> ids(String... texts) {
    return Arrays.stream(texts).map(Examples::id).toList();
  }

  /** Returns entries 1-0, 2-0 and so on, three to a node, with a group "g" that has read none. */
  static CoreStream streamOf(int entries) {
    CoreStream core = new CoreStream(new NodeLimits(3, 4096), Effects.IGNORED);
    core.createGroup("g", EntryId.MIN, Group.UNKNOWN_READ_COUNT);
    for (int ms = 1; ms <= entries; ms++) {
      core.appendAt(ms, List.of(FIELDS));
    }
    return core;
  }

  static Caller by(String consumer) {
    return new Caller("g", consumer, NOW);
  }
}
