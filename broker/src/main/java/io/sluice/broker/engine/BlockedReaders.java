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
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The readers that wait on each group, served first come, first served.
 *
 * <p>They are woken as soon as the operation that gave them work ends, before its commit, so an
 * append and its delivery share one sync. Confined to the loop.
 */
public final class BlockedReaders {
  private final Loop loop;
  private final Consumer<Runnable> operations;
  private final Map<Stream, StreamLines> byStream = new HashMap<>();
  private final ArrayDeque<StreamLines> changed = new ArrayDeque<>();
  private int count;

  BlockedReaders(Loop loop, Consumer<Runnable> operations) {
    this.loop = loop;
    this.operations = operations;
  }

  /** Returns how many readers are waiting. */
  public int count() {
    return count;
  }

  /**
   * Puts a reader at the back of each group's line. Call this inside an operation: if there is
   * something to read already, the reader is woken when that ends.
   */
  public Wait block(BlockedReader reader, List<Group> groups) {
    Wait wait = new Wait(reader, groups);
    for (Group group : groups) {
      StreamLines lines = byStream.computeIfAbsent(group.stream(), StreamLines::new);
      Line line = lines.byGroup.computeIfAbsent(group, Line::new);
      line.waits.add(wait);
      if (reader.takesRetries()) {
        line.retryTakers.add(wait);
      }
      streamChanged(group.stream());
    }
    count++;
    return wait;
  }

  void streamChanged(Stream stream) {
    StreamLines lines = byStream.isEmpty() ? null : byStream.get(stream);
    if (lines != null && !lines.queued) {
      lines.queued = true;
      changed.addLast(lines);
    }
  }

  /** Wakes readers until none of those left has anything to read. */
  void serve() {
    for (StreamLines lines; (lines = changed.pollFirst()) != null; ) {
      lines.queued = false;
      for (Line line : List.copyOf(lines.byGroup.values())) {
        line.serve();
      }
    }
  }

  /** One reader's place in line. */
  public final class Wait {
    private final BlockedReader reader;
    private final List<Group> groups;
    private boolean over;

    private Wait(BlockedReader reader, List<Group> groups) {
      this.reader = reader;
      this.groups = groups;
    }

    /** Leaves the line. It does nothing if the reader has been woken. */
    public void cancel() {
      if (over) {
        return;
      }
      over = true;
      count--;
      for (Group group : groups) {
        StreamLines lines = byStream.get(group.stream());
        if (lines != null) {
          lines.remove(this, group);
        }
      }
    }
  }

  private final class StreamLines {
    final Stream stream;
    final Map<Group, Line> byGroup = new LinkedHashMap<>();
    boolean queued;

    StreamLines(Stream stream) {
      this.stream = stream;
    }

    void remove(Wait wait, Group group) {
      Line line = byGroup.get(group);
      if (line == null) {
        return;
      }
      line.waits.remove(wait);
      line.retryTakers.remove(wait);
      if (line.waits.isEmpty()) {
        line.dueTimer.cancel();
        byGroup.remove(group);
      }
      if (byGroup.isEmpty()) {
        byStream.remove(stream);
      }
    }
  }

  /** The readers of one group. */
  private final class Line {
    final Group group;
    final Set<Wait> waits = new LinkedHashSet<>();
    final Set<Wait> retryTakers = new LinkedHashSet<>();
    Loop.Timer dueTimer = Loop.Timer.NONE;
    long timerAtMs = Delivery.NEVER_DUE;

    Line(Group group) {
      this.group = group;
    }

    void serve() {
      for (Wait wait; (wait = nextToWake()) != null; ) {
        wait.cancel();
        wait.reader.wake();
      }
      wakeWhenDue();
    }

    private @Nullable Wait nextToWake() {
      if (!waits.isEmpty() && (group.isDiscarded() || group.hasUnread())) {
        return waits.iterator().next();
      }
      boolean due = !retryTakers.isEmpty() && Deliveries.hasDue(group, loop.nowMs());
      return due ? retryTakers.iterator().next() : null;
    }

    private void wakeWhenDue() {
      long dueAtMs = group.pending().earliestDueMs();
      if (dueAtMs < timerAtMs && !retryTakers.isEmpty()) {
        dueTimer.cancel();
        timerAtMs = dueAtMs;
        dueTimer = loop.schedule(dueAtMs - loop.nowMs(), () -> operations.accept(this::timerRang));
      }
    }

    private void timerRang() {
      timerAtMs = Delivery.NEVER_DUE;
      serve();
    }
  }
}
