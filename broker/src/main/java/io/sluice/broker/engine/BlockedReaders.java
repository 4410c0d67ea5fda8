package io.sluice.broker.engine;

import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.Deliveries;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The readers that wait on each group, served first come, first served.
 *
 * <p>They are woken as soon as the operation that gave them work ends, before its commit, so an
 * append and its delivery share one sync. Confined to the loop.
 */
public final class BlockedReaders {
  private final Engine engine;
  private final Runnable serveAgain;
  private final Map<Stream, Map<Group, Line>> lines = new HashMap<>();

  /** The lines that may have a reader to wake. They take turns, a reader at a time. */
  private final ArrayDeque<Line> changed = new ArrayDeque<>();

  BlockedReaders(Engine engine) {
    this.engine = engine;
    this.serveAgain = () -> engine.run(() -> {});
  }

  /**
   * Puts a reader at the back of each group's line. Call this inside an operation: if there is
   * something to read already, the reader is woken when that ends.
   */
  public Wait block(BlockedReader reader, List<Group> groups) {
    Wait wait = new Wait(reader, groups);
    for (Group group : groups) {
      Line line =
          lines
              .computeIfAbsent(group.stream(), stream -> new LinkedHashMap<>())
              .computeIfAbsent(group, Line::new);
      line.waits.add(wait);
      if (reader.takesRetries()) {
        line.retryTakers.add(wait);
      }
      line.markChanged();
    }
    return wait;
  }

  void streamChanged(Stream stream) {
    Map<Group, Line> ofStream = lines.isEmpty() ? null : lines.get(stream);
    if (ofStream != null) {
      ofStream.values().forEach(Line::markChanged);
    }
  }

  void groupChanged(Group group) {
    Line line = lineOf(group);
    if (line != null) {
      line.markChanged();
    }
  }

  /** Wakes readers until none of those left has anything to read, or there is no room to reply. */
  void serve() {
    while (!changed.isEmpty()) {
      if (engine.outboxes().isFull()) {
        engine.outboxes().whenRoom(serveAgain);
        return;
      }
      changed.removeFirst().serveOne();
    }
  }

  private @Nullable Line lineOf(Group group) {
    return lines.getOrDefault(group.stream(), Map.of()).get(group);
  }

  /** One reader's place in line. */
  public final class Wait {
    private final BlockedReader reader;
    private final List<Group> groups;

    private Wait(BlockedReader reader, List<Group> groups) {
      this.reader = reader;
      this.groups = groups;
    }

    /** Leaves the line. It does nothing if the reader has been woken. */
    public void cancel() {
      for (Group group : groups) {
        Line line = lineOf(group);
        if (line != null) {
          line.remove(this);
        }
      }
    }
  }

  /** The readers of one group. It exists only while there are some. */
  private final class Line {
    final Set<Wait> waits = new LinkedHashSet<>();
    final Set<Wait> retryTakers = new LinkedHashSet<>();
    private final Group group;
    private Loop.Timer dueTimer = Loop.Timer.NONE;
    private long timerAtMs = Delivery.NEVER_DUE;
    private boolean queued;

    Line(Group group) {
      this.group = group;
    }

    void markChanged() {
      if (!queued) {
        queued = true;
        changed.addLast(this);
      }
    }

    void remove(Wait wait) {
      waits.remove(wait);
      retryTakers.remove(wait);
      if (waits.isEmpty()) {
        dueTimer.cancel();
        lines.computeIfPresent(
            group.stream(),
            (stream, ofStream) -> {
              ofStream.remove(group);
              return ofStream.isEmpty() ? null : ofStream;
            });
      }
    }

    void serveOne() {
      queued = false;
      Wait wait = nextToWake();
      if (wait == null) {
        wakeWhenDue();
      } else {
        markChanged();
        wait.cancel();
        wait.reader.wake();
      }
    }

    private @Nullable Wait nextToWake() {
      if (!waits.isEmpty() && (group.isDiscarded() || group.hasUnread())) {
        return waits.iterator().next();
      }
      boolean due = !retryTakers.isEmpty() && Deliveries.hasDue(group, engine.nowMs());
      return due ? retryTakers.iterator().next() : null;
    }

    private void wakeWhenDue() {
      long dueAtMs = group.pending().earliestDueMs();
      if (dueAtMs < timerAtMs && !retryTakers.isEmpty()) {
        dueTimer.cancel();
        timerAtMs = dueAtMs;
        dueTimer =
            engine.loop().schedule(dueAtMs - engine.nowMs(), () -> engine.run(this::timerRang));
      }
    }

    private void timerRang() {
      timerAtMs = Delivery.NEVER_DUE;
      markChanged();
    }
  }
}
