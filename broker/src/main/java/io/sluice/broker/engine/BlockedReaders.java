package io.sluice.broker.engine;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.keyspace.Layout;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.StreamKey;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The readers that wait on each group and key, served first come, first served.
 *
 * <p>They are woken as soon as the operation that gave them work ends, before its commit, so an
 * append and its delivery share one sync. Confined to the loop.
 */
public final class BlockedReaders {
  /** So many readers may go back in line with nothing, before the loop gets a turn. */
  private static final int MAX_FRUITLESS_WAKES = 1024;

  private final Engine engine;
  private final Runnable serveAgain;
  private final Map<Stream, Map<Group, GroupLine>> groupLines = new HashMap<>();
  private final Map<StreamKey, TailLine> tailLines = new HashMap<>();

  /** The lines that may have a reader to wake. They take turns, a reader at a time. */
  private final ArrayDeque<Line> changed = new ArrayDeque<>();

  private long tickets;
  private boolean servingLater;

  BlockedReaders(Engine engine) {
    this.engine = engine;
    this.serveAgain = () -> engine.run(() -> {});
  }

  /**
   * Puts a reader at the back of a line for each interest. Call this inside an operation: if there
   * is something to read already, the reader is woken when that ends.
   */
  public Wait block(BlockedReader reader, List<? extends Interest> interests) {
    Wait wait = new Wait(reader);
    for (Interest interest : interests) {
      Line line =
          interest instanceof Interest.OfGroup ofGroup
              ? lineFor(ofGroup.group())
              : lineFor(((Interest.Tail) interest).key());
      wait.join(line, interest, tickets++);
      lookAt(line);
    }
    return wait;
  }

  /** The key has new entries. */
  void keyFilled(int database, Name key) {
    if (!tailLines.isEmpty()) {
      lookAt(tailLines.get(new StreamKey(database, key)));
    }
  }

  void streamGrew(Stream stream) {
    keyFilled(stream.database(), stream.key());
    if (!groupLines.isEmpty()) {
      linesOf(stream).values().forEach(this::lookAt);
    }
  }

  /** The stream has been deleted, or has another key now. */
  void streamLeft(Stream stream) {
    if (!groupLines.isEmpty()) {
      for (GroupLine line : linesOf(stream).values()) {
        line.close();
        lookAt(line);
      }
      groupLines.remove(stream);
    }
  }

  /**
   * The readers of a topic all wait on its first partition too, and must look at the topic anew.
   */
  void partitionsAdded(int database, Layout layout) {
    Stream first =
        groupLines.isEmpty()
            ? null
            : engine.databases().get(database).get(Layout.keyOf(layout.topic(), 0));
    if (first != null) {
      streamLeft(first);
    }
  }

  void groupChanged(Group group) {
    if (!groupLines.isEmpty()) {
      lookAt(linesOf(group.stream()).get(group));
    }
  }

  void lookAt(@Nullable Line line) {
    if (line != null && !line.queued) {
      line.queued = true;
      changed.addLast(line);
    }
  }

  /** Wakes readers until none of those left has anything to read, or there is no room to reply. */
  void serve() {
    for (int fruitless = 0; !changed.isEmpty(); ) {
      if (fruitless == MAX_FRUITLESS_WAKES) {
        serveLater();
        return;
      }
      if (engine.outboxes().isFull()) {
        engine.outboxes().whenRoom(serveAgain);
        return;
      }
      Line line = changed.removeFirst();
      line.queued = false;
      Wait.Place next = line.nextToWake();
      if (next != null) {
        lookAt(line);
        long ticketsBefore = tickets;
        long bytesBefore = engine.unsyncedBytes();
        next.owner.wake();
        fruitless += tickets != ticketsBefore && engine.unsyncedBytes() == bytesBefore ? 1 : 0;
      }
    }
  }

  private void serveLater() {
    if (!servingLater) {
      servingLater = true;
      engine
          .loop()
          .afterNextPoll(
              () -> {
                servingLater = false;
                serveAgain.run();
              });
    }
  }

  private Map<Group, GroupLine> linesOf(Stream stream) {
    return groupLines.getOrDefault(stream, Map.of());
  }

  private Line lineFor(Group group) {
    return groupLines
        .computeIfAbsent(group.stream(), stream -> new LinkedHashMap<>())
        .computeIfAbsent(group, ignored -> new GroupLine(engine, group, () -> dropLine(group)));
  }

  private Line lineFor(StreamKey key) {
    Keyspace keyspace = engine.databases().get(key.database());
    return tailLines.computeIfAbsent(
        key, ignored -> new TailLine(keyspace, key.name(), () -> tailLines.remove(key)));
  }

  private void dropLine(Group group) {
    groupLines.computeIfPresent(
        group.stream(),
        (stream, lines) -> lines.remove(group) != null && lines.isEmpty() ? null : lines);
  }
}
