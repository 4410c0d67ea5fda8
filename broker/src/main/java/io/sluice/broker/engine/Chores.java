package io.sluice.broker.engine;

import io.sluice.broker.stream.BlockUnavailable;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.Chore;
import io.sluice.broker.topic.DelayChore;
import io.sluice.broker.topic.GroupChore;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Does what time alone brings about: it ends deliveries at their deadline, moves dead letters and
 * delayed messages, and drops idle consumers.
 *
 * <p>Whatever an operation has changed is looked at as that operation ends, so a nack and its dead
 * letter share a frame. Each chore goes a bounded step at a time. Confined to the loop.
 */
final class Chores {
  /** How long one rests when there is no room for it, or a block cannot be read. */
  private static final long REFUSED_REST_MS = 1_000;

  private static final int STEPS_PER_TURN = 256;

  /** A chore's place in the queue. */
  private final class Slot {
    final Object subject;
    final Chore chore;
    final long serial = slotsMade++;
    final ColdReads.Waiter waiter;
    long atMs = Long.MAX_VALUE;
    long restUntilMs = Long.MIN_VALUE;

    Slot(Object subject, Chore chore) {
      this.subject = subject;
      this.chore = chore;
      this.waiter = engine.coldReads().newWaiter(() -> engine.run(() -> step(this)));
    }
  }

  private final Engine engine;
  private final Alarm alarm;
  private final Map<Object, Slot> slots = new HashMap<>();
  private final NavigableSet<Slot> queue =
      new TreeSet<>(
          Comparator.<Slot>comparingLong(slot -> slot.atMs).thenComparingLong(slot -> slot.serial));

  /** The groups, and streams of delayed messages, that have changed. */
  private final Set<Object> news = new LinkedHashSet<>();

  private @Nullable Object latestNews;
  private long slotsMade;

  Chores(Engine engine) {
    this.engine = engine;
    this.alarm = new Alarm(engine, this::turn);
  }

  void lookAt(Group group) {
    note(group);
  }

  void lookAt(Stream stream) {
    stream.groups().values().forEach(this::note);
    if (stream.timetable() != null) {
      note(stream);
    }
  }

  private void note(Object subject) {
    if (subject != latestNews) {
      latestNews = subject;
      news.add(subject);
    }
  }

  void forget(Stream stream) {
    stream.groups().values().forEach(this::drop);
    drop(stream);
  }

  void forget(Group group) {
    drop(group);
  }

  private void drop(Object subject) {
    takeNews(subject);
    Slot slot = slots.remove(subject);
    if (slot != null) {
      queue.remove(slot);
      slot.waiter.cancel();
    }
  }

  private void takeNews(Object subject) {
    news.remove(subject);
    latestNews = null;
  }

  boolean hasNews() {
    return !news.isEmpty();
  }

  void doWhatIsDue() {
    for (int steps = 0; hasNews(); ) {
      Object subject = news.iterator().next();
      takeNews(subject);
      Slot slot = slots.get(subject);
      Chore chore = slot != null ? slot.chore : choreFor(subject);
      long atMs = chore.nextStepMs();
      if (slot == null && atMs != Long.MAX_VALUE) {
        slot = new Slot(subject, chore);
        slots.put(subject, slot);
      }
      if (slot == null || slot.waiter.isWaiting()) {
        continue;
      }
      atMs = Math.max(atMs, slot.restUntilMs);
      if (atMs <= engine.nowMs() && steps++ < STEPS_PER_TURN) {
        step(slot);
      } else if (atMs < slot.atMs) {
        schedule(slot, atMs);
      }
    }
  }

  private Chore choreFor(Object subject) {
    return subject instanceof Group group
        ? new GroupChore(engine.topics(group.stream().database()), group)
        : new DelayChore(engine.topics(((Stream) subject).database()), (Stream) subject);
  }

  private void turn() {
    for (int steps = 0;
        steps < STEPS_PER_TURN && !queue.isEmpty() && queue.first().atMs <= engine.nowMs();
        steps++) {
      step(queue.first());
    }
    setAlarm();
  }

  private void step(Slot slot) {
    queue.remove(slot);
    slot.atMs = Long.MAX_VALUE;
    slot.restUntilMs = Long.MIN_VALUE;
    try {
      slot.waiter.attempt(() -> slot.chore.step(engine.nowMs()));
    } catch (BrokerException | BlockUnavailable refusal) {
      slot.restUntilMs = engine.nowMs() + REFUSED_REST_MS;
    }
    takeNews(slot.subject);
    // The step may have found that its stream has expired.
    if (slots.containsKey(slot.subject) && !slot.waiter.isWaiting()) {
      long atMs = Math.max(slot.chore.nextStepMs(), slot.restUntilMs);
      if (atMs == Long.MAX_VALUE) {
        slots.remove(slot.subject);
      } else {
        // What is left waits for a later turn, so that requests get theirs.
        schedule(slot, Math.max(atMs, engine.nowMs() + 1));
      }
    }
  }

  private void schedule(Slot slot, long atMs) {
    queue.remove(slot);
    slot.atMs = atMs;
    queue.add(slot);
    setAlarm();
  }

  private void setAlarm() {
    if (!queue.isEmpty()) {
      alarm.watchClockUntil(Math.max(queue.first().atMs, engine.nowMs()));
    }
  }
}
