package io.sluice.broker.simulation;

import io.sluice.broker.engine.Loop;
import io.sluice.broker.storage.Host;
import io.vertx.core.Timer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;

/**
 * One process's loop, threads and clock, all on the test's thread. The seed picks who runs next,
 * and now and then starves one of them for a while.
 */
final class Scheduler implements Loop {
  private record Timed(long atMs, long order, Runnable task) {}

  private final Random random;
  private final List<ArrayDeque<Runnable>> queues = new ArrayList<>();
  private final ArrayDeque<Runnable> loop = newQueue();
  private final PriorityQueue<Timed> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timed::atMs).thenComparingLong(Timed::order));
  private ArrayDeque<Runnable> starved;
  private long nowMs;
  private long timersSet;
  private long nanos;

  Scheduler(Random random, long nowMs) {
    this.random = random;
    this.nowMs = nowMs;
  }

  Host newHost() {
    // The journal syncs on the loop or on its thread, by how slow the disk seems.
    long syncNanos = random.nextBoolean() ? 0 : 100_000_000;
    List<ArrayDeque<Runnable>> readers = List.of(newQueue(), newQueue());
    return new Host(
        newQueue()::add,
        newQueue()::add,
        newQueue()::add,
        task -> readers.get(random.nextInt(readers.size())).add(task),
        () -> {
          nanos += syncNanos;
          return nanos;
        },
        () -> 0,
        random::nextLong);
  }

  @Override
  public long nowMs() {
    return nowMs;
  }

  @Override
  public void execute(Runnable task) {
    loop.add(task);
  }

  @Override
  public void afterNextPoll(Runnable task) {
    loop.add(task);
  }

  @Override
  public Timer schedule(long delayMs, Runnable task) {
    Timed timer = new Timed(nowMs + Math.max(1, delayMs), timersSet++, task);
    timers.add(timer);
    return () -> timers.remove(timer);
  }

  /** Runs one task, or lets a little time pass. */
  void step() {
    if (random.nextInt(200) == 0) {
      starved = random.nextBoolean() ? null : queues.get(1 + random.nextInt(queues.size() - 1));
    }
    if (random.nextInt(20) == 0 || !runOne(starved)) {
      passTime(nowMs + random.nextInt(30));
    }
  }

  /** Runs one task if there is any, and otherwise goes on to the next timer. */
  void stepFairly() {
    if (!runOne(null)) {
      passTime(timers.isEmpty() ? nowMs + 1000 : timers.peek().atMs());
    }
  }

  private boolean runOne(ArrayDeque<Runnable> except) {
    int first = random.nextInt(queues.size());
    for (int i = 0; i < queues.size(); i++) {
      ArrayDeque<Runnable> queue = queues.get((first + i) % queues.size());
      if (queue != except && !queue.isEmpty()) {
        queue.remove().run();
        return true;
      }
    }
    return false;
  }

  private void passTime(long untilMs) {
    if (timers.isEmpty() || timers.peek().atMs() > untilMs) {
      nowMs = untilMs;
    } else {
      nowMs = Math.max(nowMs, timers.peek().atMs());
      timers.remove().task().run();
    }
  }

  private ArrayDeque<Runnable> newQueue() {
    ArrayDeque<Runnable> queue = new ArrayDeque<>();
    queues.add(queue);
    return queue;
  }
}
