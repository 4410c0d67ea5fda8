package io.sluice.broker.engine;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.testing.Batches;
import io.sluice.broker.testing.Delivered;
import io.sluice.broker.topic.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** The real engine on a manual loop and journal, with short ways to do the usual things. */
final class ManualEngine {
  static final Name TOPIC = Name.of("topic");
  static final long ACK_DEADLINE_MS = Delivered.ACK_DEADLINE_MS;

  private static final long MEMORY_LIMIT_BYTES = 1 << 30;

  final ManualLoop loop = new ManualLoop();
  final List<Throwable> failures = new ArrayList<>();
  final ManualJournal journal;
  final Engine engine;
  final Topics topics;

  ManualEngine() {
    this(new ManualJournal(), MEMORY_LIMIT_BYTES);
  }

  ManualEngine(ManualJournal journal, long memoryLimitBytes) {
    this.journal = journal;
    this.engine = new Engine(loop, journal, memoryLimitBytes, failures::add);
    this.topics = engine.topics(0);
    try {
      engine.recover();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  ManualEngine afterCrash() {
    return new ManualEngine(journal.afterCrash(), MEMORY_LIMIT_BYTES);
  }

  static EntryBatch batchOf(String... values) {
    return Batches.of(values);
  }

  <T> T call(Supplier<T> operation) {
    AtomicReference<T> result = new AtomicReference<>();
    engine.run(() -> result.set(operation.get()));
    return result.get();
  }

  EntryId publish(String... values) {
    return call(() -> Batches.publish(topics, TOPIC, batchOf(values), loop.nowMs()));
  }

  Group join(String group) {
    return call(() -> topics.join(TOPIC, Name.of(group)).first());
  }

  List<Delivered> fetch(Group group, String consumer, int max) {
    return call(() -> Delivered.fetch(engine, group, Name.of(consumer), max));
  }

  /** Lets every commit run to its end. */
  void sync() {
    loop.runTasks();
    while (journal.isWriting()) {
      journal.finishSync();
      loop.runTasks();
    }
  }
}
