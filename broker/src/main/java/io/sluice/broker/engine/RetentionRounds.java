package io.sluice.broker.engine;

import io.sluice.broker.stream.Retainer;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.BrokerException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Visits each stream that has a retention about once a second, a bounded amount in each turn of the
 * loop. Looking is cheap, and spares publishes from having to tell it anything.
 */
final class RetentionRounds {
  private static final long REST_MS = 750;

  /** Lets the visits that fall due close together share a turn and a sync. */
  private static final long TICK_MS = 250;

  /** In the units of {@link Retainer#step}. */
  private static final int TURN_WORK = 2000;

  private static final int VISIT_WORK = 8;

  private final Engine engine;
  private final Alarm alarm;
  private final CompactionQueue compactions;

  /** When each stream was last found to have nothing due, earliest first. */
  private final Map<Stream, Long> resting = new LinkedHashMap<>();

  /** The streams that take turns now. A wait for a block is always the first one's. */
  private final Set<Stream> awake = new LinkedHashSet<>();

  private long workLeft;
  private boolean nothingDue;

  /** Null during recovery, which runs off the loop and so may set no timer. */
  private ColdReads.@Nullable Waiter waiter;

  RetentionRounds(Engine engine) {
    this.engine = engine;
    this.alarm = new Alarm(engine, this::turn);
    this.compactions = new CompactionQueue(engine, this::add);
  }

  void start() {
    waiter = engine.coldReads().newWaiter(() -> engine.run(this::turn));
    setAlarm();
  }

  /** A stream that turns out to have no retention is dropped at its first visit. */
  void add(Stream stream) {
    resting.remove(stream);
    awake.add(stream);
    setAlarm();
  }

  void remove(Stream stream) {
    resting.remove(stream);
    awake.remove(stream);
    compactions.remove(stream);
  }

  private void turn() {
    workLeft = TURN_WORK;
    for (int i = 0; i < TURN_WORK / VISIT_WORK && isRestOver(); i++) {
      Stream stream = resting.keySet().iterator().next();
      resting.remove(stream);
      awake.add(stream);
    }
    while (workLeft > 0 && !awake.isEmpty() && !waiter().isWaiting()) {
      Stream stream = awake.iterator().next();
      try {
        visit(stream);
      } catch (RuntimeException bug) {
        // If the engine survives it, so does retention for the other streams.
        rest(stream);
        setAlarm();
        throw bug;
      }
    }
    setAlarm();
  }

  /** A clock that has been set back must not hold retention up. */
  private boolean isRestOver() {
    return !resting.isEmpty()
        && Math.abs(engine.nowMs() - resting.values().iterator().next()) >= REST_MS;
  }

  private void visit(Stream stream) {
    Retainer retainer = stream.retainer();
    workLeft -= VISIT_WORK + (long) stream.groups().size();
    if (retainer == null) {
      remove(stream);
      return;
    }
    if (!attemptStep(retainer)) {
      return;
    }
    while (!nothingDue && workLeft > 0 && attemptStep(retainer)) {}
    // A stream gets one block a visit, so that a long cold one holds up no other.
    waiter().cancel();
    if (nothingDue) {
      rest(stream);
      compactions.offer(stream);
    } else {
      awake.remove(stream);
      awake.add(stream);
    }
  }

  private void rest(Stream stream) {
    awake.remove(stream);
    resting.put(stream, engine.nowMs());
  }

  /** Tells whether the step came to an end, and does not wait for a block. */
  private boolean attemptStep(Retainer retainer) {
    nothingDue = false;
    try {
      return waiter()
          .attempt(
              () -> {
                long work = retainer.step(engine.nowMs());
                workLeft -= work;
                nothingDue = work == 0;
              });
    } catch (BrokerException damaged) {
      // Storage has logged and counted it.
      retainer.passOverUnreadable(engine.nowMs());
      workLeft = 0;
      return true;
    }
  }

  private ColdReads.Waiter waiter() {
    return Objects.requireNonNull(waiter);
  }

  private void setAlarm() {
    if (waiter == null || waiter.isWaiting()) {
      return;
    }
    if (!awake.isEmpty() || isRestOver()) {
      alarm.ringBy(engine.nowMs());
    } else if (!resting.isEmpty()) {
      alarm.ringBy(engine.nowMs() + TICK_MS);
    }
  }
}
