package io.sluice.consumer;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The keys that are being worked on, and the messages that are parked behind them. */
final class KeyLines {
  /** One key. It exists while a run has it, or while messages are parked in it. */
  static final class Line {
    private final Key key;
    private @Nullable ArrayDeque<Message> parked;

    /** The lines of the run that has it. */
    private @Nullable List<Line> owner;

    private Line(Key key) {
      this.key = key;
    }

    private @Nullable Message first() {
      return parked == null ? null : parked.peekFirst();
    }
  }

  private final Map<Key, Line> lines = new HashMap<>();

  /** Lines that no run has. Their messages are older than any that have yet to be looked at. */
  private final ArrayDeque<Line> free = new ArrayDeque<>();

  private int parkedMessages;
  private long parkedBytes;

  int parkedMessages() {
    return parkedMessages;
  }

  long parkedBytes() {
    return parkedBytes;
  }

  boolean hasFree() {
    return !free.isEmpty();
  }

  /** Moves messages that are no longer held up into a draft, as far as it takes them. */
  void unparkInto(Draft draft) {
    for (Line line; (line = free.peekFirst()) != null; ) {
      Message first = line.first();
      if (first == null) {
        lines.remove(line.key);
      } else if (draft.takes(first)) {
        own(line, draft);
        for (; first != null && draft.takes(first); first = line.first()) {
          draft.messages.add(unpark(line));
        }
      } else {
        return;
      }
      free.removeFirst();
    }
  }

  /** Adds the message to the draft, or parks it if it must wait for its key. */
  void admit(Key exact, Message message, Draft draft) {
    Key key = exact.inAnyPartition();
    Line line = lines.get(key);
    if (line == null) {
      line = new Line(key);
      lines.put(key, line);
      own(line, draft);
    }
    if (line.owner == draft.lines && line.first() == null) {
      draft.messages.add(message);
    } else {
      park(line, message);
    }
  }

  void release(Run run) {
    for (Line line : run.lines) {
      line.owner = null;
      if (line.first() == null) {
        lines.remove(line.key);
      } else {
        free.addLast(line);
      }
    }
  }

  /** Returns the first message of each line in which it has been parked since before a time. */
  List<Message> stalledSince(long nanos) {
    List<Message> stalled = new ArrayList<>();
    for (Line line : lines.values()) {
      Message first = line.first();
      if (first != null && first.arrival().nanos() - nanos < 0) {
        stalled.add(first);
      }
    }
    return stalled;
  }

  void forEachParked(Consumer<Message> action) {
    for (Line line : lines.values()) {
      if (line.parked != null) {
        line.parked.forEach(action);
      }
    }
  }

  void removeParked(Key key, Predicate<Message> which, Consumer<Message> removed) {
    Line line = lines.get(key.inAnyPartition());
    if (line == null || line.parked == null) {
      return;
    }
    for (int left = line.parked.size(); left > 0; left--) {
      Message message = unpark(line);
      if (which.test(message)) {
        removed.accept(message);
      } else {
        park(line, message);
      }
    }
  }

  void removeAllParked(Consumer<Message> removed) {
    lines.keySet().forEach(key -> removeParked(key, message -> true, removed));
  }

  private static void own(Line line, Draft draft) {
    line.owner = draft.lines;
    draft.lines.add(line);
  }

  private void park(Line line, Message message) {
    if (line.parked == null) {
      line.parked = new ArrayDeque<>();
    }
    line.parked.addLast(message);
    parkedMessages++;
    parkedBytes += message.wireBytes();
  }

  private Message unpark(Line line) {
    Message message = requireNonNull(line.parked).removeFirst();
    parkedMessages--;
    parkedBytes -= message.wireBytes();
    return message;
  }
}
