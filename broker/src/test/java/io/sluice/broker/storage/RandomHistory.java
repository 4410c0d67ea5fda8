package io.sluice.broker.storage;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.SteppedBroker;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.Deletions;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupReads;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.References;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Trim;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Fills a data directory through the real engine, and remembers what was in it when. */
final class RandomHistory {
  private static final int FRAMES = 120;

  /** The ID of every value that was ever appended. No two values are alike. */
  final Map<String, EntryId> published = new HashMap<>();

  /** What the broker held at the start, and after each frame. */
  final List<Contents> states = new ArrayList<>();

  private final Random random;
  private final SteppedBroker broker;
  private int names;

  RandomHistory(Path directory, Random random) throws IOException {
    this.random = random;
    this.broker = new SteppedBroker(directory, random.nextLong());
    try (broker) {
      states.add(Contents.of(broker));
      for (int frame = random.nextInt(FRAMES); frame < FRAMES + 10; frame++) {
        broker.run(() -> IntStream.range(0, 1 + random.nextInt(4)).forEach(i -> operate()));
        states.add(Contents.of(broker));
      }
    }
  }

  Contents last() {
    return states.get(states.size() - 1);
  }

  private void operate() {
    Keyspace keyspace = broker.engine.databases().get(random.nextInt(8) == 0 ? 3 : 0);
    Stream stream = keyspace.getOrCreate(Name.of("t" + random.nextInt(3)));
    int choice = random.nextInt(100);
    if (choice < 45) {
      for (int i = random.nextInt(6); i >= 0; i--) {
        String value = published.size() + "x".repeat(random.nextInt(40));
        published.put(value, broker.append(stream, value));
      }
    } else if (choice < 52 || stream.groups().isEmpty()) {
      stream.createGroup(newName(), random.nextBoolean() ? EntryId.MIN : stream.lastId(), 0);
    } else if (choice < 86) {
      consume(oneOf(stream.groups().values()));
    } else if (choice < 91) {
      Trim.toLength(stream.length() * 3 / 4, false, Trim.NO_LIMIT, References.KEEP).apply(stream);
    } else if (choice < 96 && !published.isEmpty()) {
      Deletions.delete(stream, oneOf(new TreeSet<>(published.values())), References.KEEP);
    } else if (choice == 96) {
      keyspace.rename(stream, newName());
    } else if (choice == 97) {
      keyspace.copy(stream, newName());
    } else if (choice == 98) {
      keyspace.delete(stream.key());
    } else {
      keyspace.setExpiry(stream, Long.MAX_VALUE / 2);
    }
  }

  private void consume(Group group) {
    GroupReads.readNew(
        group,
        Name.of("c" + random.nextInt(3)),
        1 + random.nextInt(6),
        Delivery.NEVER_DUE,
        broker.engine.nowMs(),
        (entry, deliveries) -> true);
    List<EntryId> pending = new ArrayList<>();
    group
        .pending()
        .forEach(EntryId.MIN, EntryId.MAX, PendingFilter.ALL, 20, (id, held) -> pending.add(id));
    pending.stream().filter(id -> random.nextInt(3) == 0).forEach(id -> group.release(id, 1));
  }

  private Name newName() {
    return Name.of("n" + names++);
  }

  private <T> T oneOf(Collection<T> items) {
    return List.copyOf(items).get(random.nextInt(items.size()));
  }
}
