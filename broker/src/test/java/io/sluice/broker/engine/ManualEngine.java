package io.sluice.broker.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.topic.Deliveries;
import io.sluice.broker.topic.MessageFields;
import io.sluice.broker.topic.MessageSink;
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
  static final long ACK_DEADLINE_MS = 30_000;

  private static final long MEMORY_LIMIT_BYTES = 1 << 30;

  record Delivered(EntryId id, String value, long attempt) {}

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
    EntryBatch batch = new EntryBatch();
    for (String value : values) {
      byte[] bytes = value.getBytes(UTF_8);
      batch.beginEntry();
      MessageFields.addValue(batch, bytes, 0, bytes.length);
      batch.endEntry();
    }
    return batch;
  }

  <T> T call(Supplier<T> operation) {
    AtomicReference<T> result = new AtomicReference<>();
    engine.run(() -> result.set(operation.get()));
    return result.get();
  }

  EntryId publish(String... values) {
    return call(() -> topics.publish(TOPIC, batchOf(values), loop.nowMs()).first());
  }

  Group join(String group) {
    return call(() -> topics.join(TOPIC, Name.of(group)));
  }

  List<Delivered> fetch(Group group, String consumer, int max) {
    List<Delivered> delivered = new ArrayList<>();
    MessageSink sink =
        new MessageSink() {
          @Override
          public int room() {
            return max - delivered.size();
          }

          @Override
          public long maxBytes() {
            return Integer.MAX_VALUE;
          }

          @Override
          public boolean visit(Entry entry, long attempt) {
            entry.nextField();
            String value =
                new String(entry.bytes(), entry.valueOffset(), entry.valueLength(), UTF_8);
            return delivered.add(new Delivered(entry.id(), value, attempt));
          }
        };
    engine.run(
        () ->
            Deliveries.fetch(
                group, Name.of(consumer), ACK_DEADLINE_MS, loop.nowMs(), engine.budget(), sink));
    return delivered;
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
