package io.sluice.broker.engine;

import io.sluice.broker.stream.Compaction;
import io.sluice.broker.stream.Retainer;
import io.sluice.broker.stream.Stream;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets a few streams at a time have a pass of compaction, in the order that they asked. That bounds
 * the memory of their key tables, however many topics and keys there are.
 */
final class CompactionQueue {
  private static final int MOST_PASSES = 4;
  private static final int TABLES_PER_MEMORY = 32;
  private static final int LEAST_TABLE_BYTES = 64 << 10;
  private static final int MOST_TABLE_BYTES = 64 << 20;

  private final Engine engine;
  private final Consumer<Stream> wake;
  private final Set<Stream> admitted = new HashSet<>();
  private final Set<Stream> waiting = new LinkedHashSet<>();

  CompactionQueue(Engine engine, Consumer<Stream> wake) {
    this.engine = engine;
    this.wake = wake;
  }

  /** Call this when a stream has nothing else to do. Any stream whose pass begins is woken. */
  void offer(Stream stream) {
    admitted.remove(stream);
    if (dueCompaction(stream) != null) {
      waiting.add(stream);
    }
    admitNext();
  }

  void remove(Stream stream) {
    waiting.remove(stream);
    if (admitted.remove(stream)) {
      admitNext();
    }
  }

  private void admitNext() {
    while (admitted.size() < MOST_PASSES && !waiting.isEmpty()) {
      Stream stream = waiting.iterator().next();
      waiting.remove(stream);
      Compaction compaction = dueCompaction(stream);
      if (compaction != null) {
        admitted.add(stream);
        compaction.beginPass(tableBytes(), engine.nowMs());
        wake.accept(stream);
      }
    }
  }

  private @Nullable Compaction dueCompaction(Stream stream) {
    Retainer retainer = stream.retainer();
    Compaction compaction = retainer == null ? null : retainer.compaction();
    return compaction != null && compaction.isDue(engine.nowMs()) ? compaction : null;
  }

  private int tableBytes() {
    long share = engine.budget().limitBytes() / TABLES_PER_MEMORY;
    return (int) Math.max(LEAST_TABLE_BYTES, Math.min(share, MOST_TABLE_BYTES));
  }
}
