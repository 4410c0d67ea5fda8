package io.sluice.broker.stream;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.IdempotentIds.Token;
import io.sluice.broker.stream.IdempotentIds.Use;
import io.sluice.broker.stream.StreamOperations.Caller;
import io.sluice.broker.stream.StreamOperations.NackKind;
import io.sluice.broker.stream.StreamOperations.Take;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Frozen streams to damage. Their values are short, so that damage mostly lands on structure. */
final class FrozenSamples {
  private FrozenSamples() {}

  static byte[] draw(Random random) {
    CoreStream core = Examples.streamOf(4);
    core.createGroup("h", EntryId.MIN, 0);
    for (int ms = 5; ms < 12; ms++) {
      List<String> fields = random.nextBoolean() ? Examples.FIELDS : List.of("a", "", "b", "2");
      EntryId added = core.appendAt(ms, Collections.nCopies(1 + random.nextInt(3), fields));
      core.readNew(
          new Caller(ms % 3 == 0 ? "h" : "g", ms % 2 == 0 ? "a" : "b", ms),
          Take.upTo(3),
          false,
          ms + 9);
      core.delete(new EntryId(random.nextInt(ms), 0), References.KEEP);
      core.nack("g", new EntryId(random.nextInt(ms), 0), NackKind.FAIL, 0, true);
      if (random.nextInt(3) == 0) {
        Token token = new Token(Name.of(ms % 2 == 0 ? "p" : "q"), Name.of("t" + ms));
        core.stream().idempotentIds().remember(new Use(token, added, ms));
      }
    }
    core.stream().setRetention(new Retention(random.nextInt(9), 0, 3, random.nextBoolean(), true));
    return core.freeze();
  }

  /** Has more pending runs than one page holds. */
  static byte[] withPagesOfPendingEntries() {
    CoreStream core = Examples.streamOf(4);
    for (int ms = 1; ms < 200; ms++) {
      core.group("g").hold(new PendingRun(new EntryId(ms, 0), 1, Delivery.unowned(1, 9)));
    }
    return core.freeze();
  }
}
