package io.sluice.broker.metrics;

import io.sluice.broker.access.Logins;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.ColdReads;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.keyspace.Layouts;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.Topics;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the figures for one scrape, a slice at a time, while the engine goes on. They are therefore
 * not all of one moment, though each group's are. Streams are walked by serial, oldest first, so a
 * rename meanwhile cannot make one series appear twice. Confined to the loop.
 */
final class Survey {
  private static final long SLICE_NANOS = 500_000;

  /** Redis users may keep a stream for each of a million customers, and want no series for each. */
  private static final int MAX_PARTITIONS_WITHOUT_GROUPS = 10_000;

  /** A stream whose groups are being read. */
  private record Visit(Stream stream, Labels labels) {}

  private final Engine engine;
  private final Logins logins;
  private final ColdReads.Waiter waiter;
  private final Table<Stream> partitions = new Table<>(TopicFigures.COLUMNS);
  private final Table<GroupFigures> groups = new Table<>(GroupFigures.COLUMNS);
  private final Promise<List<Consumer<MetricText>>> result = Promise.promise();

  /** The newest stream of each database as the survey began. */
  private final long[] lastSerials;

  private int database;
  private long serial;
  private @Nullable Visit visit;
  private @Nullable Name lastGroup;
  private long withoutGroups;
  private long longestSliceNanos;

  private Survey(Engine engine, Logins logins) {
    this.logins = logins;
    this.engine = engine;
    this.waiter = engine.coldReads().newWaiter(this::proceed);
    this.lastSerials = engine.databases().all().stream().mapToLong(Keyspace::lastSerial).toArray();
  }

  /** Yields steps that write the text, on any thread, once all that they show is durable. */
  static Future<List<Consumer<MetricText>>> take(Engine engine, Logins logins) {
    Survey survey = new Survey(engine, logins);
    survey.proceed();
    return survey.result.future();
  }

  private void proceed() {
    try {
      engine.run(this::readSlice);
    } catch (RuntimeException e) {
      result.tryFail(e);
    }
  }

  private void readSlice() {
    long startNanos = System.nanoTime();
    long spentNanos = 0;
    while (database < lastSerials.length && !waiter.isWaiting() && spentNanos < SLICE_NANOS) {
      if (visit == null) {
        readNextStream();
      } else {
        readNextGroup(visit);
      }
      spentNanos = System.nanoTime() - startNanos;
    }
    longestSliceNanos = Math.max(longestSliceNanos, spentNanos);
    if (database == lastSerials.length) {
      finish();
    } else if (!waiter.isWaiting()) {
      engine.loop().afterNextPoll(this::proceed);
    }
  }

  private void readNextStream() {
    if (serial == lastSerials[database]) {
      database++;
      serial = 0;
      return;
    }
    Keyspace keyspace = engine.databases().get(database);
    serial =
        keyspace.walk(
            serial,
            lastSerials[database],
            stream -> {
              read(keyspace, stream);
              return false;
            });
  }

  private void read(Keyspace keyspace, Stream stream) {
    if (stream.groups().isEmpty() && ++withoutGroups > MAX_PARTITIONS_WITHOUT_GROUPS) {
      return;
    }
    Layouts.Place place = keyspace.layouts().placeOf(stream.key());
    visit = new Visit(stream, new Labels(database, place.topic(), place.partition()));
    lastGroup = null;
    partitions.add(visit.labels, null, stream);
  }

  private void readNextGroup(Visit current) {
    Map.Entry<Name, Group> next =
        lastGroup == null
            ? current.stream.groups().firstEntry()
            : current.stream.groups().higherEntry(lastGroup);
    if (next == null || current.stream.isDiscarded()) {
      visit = null;
      return;
    }
    Topics topics = engine.topics(database);
    Group group = next.getValue();
    Consumer<GroupFigures> keep =
        figures -> {
          groups.add(current.labels, group.name(), figures);
          lastGroup = group.name();
        };
    try {
      waiter.attempt(() -> keep.accept(GroupFigures.read(topics, group, engine.nowMs())));
    } catch (BrokerException damaged) {
      keep.accept(GroupFigures.withUnknownLag(topics, group));
    }
  }

  private void finish() {
    MetricText whole = new MetricText();
    BrokerFigures.read(engine, logins, whole);
    whole.gauge(
        "sluice_scrape_omitted_partitions",
        Math.max(0, withoutGroups - MAX_PARTITIONS_WITHOUT_GROUPS),
        "Partitions with no group that this scrape left out.");
    whole.gauge(
        "sluice_scrape_longest_pause_seconds",
        longestSliceNanos / 1e9,
        "The longest that this scrape held the event loop to read topics and groups.");
    List<Consumer<MetricText>> pieces = new ArrayList<>();
    pieces.add(text -> text.append(whole));
    pieces.add(ProcessFigures::read);
    pieces.addAll(partitions.pieces());
    pieces.addAll(groups.pieces());
    engine.whenDurable(() -> result.complete(pieces));
  }
}
