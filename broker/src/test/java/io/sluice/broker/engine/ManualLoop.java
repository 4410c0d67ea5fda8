package io.sluice.broker.engine;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/** A loop whose tasks run, and whose clock moves, only when the test says. */
final class ManualLoop implements Loop {
  private record Scheduled(long atMs, Runnable task) {}

  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final Queue<Scheduled> timers =
      new PriorityQueue<>(Comparator.comparingLong(Scheduled::atMs));

  /** Requests that arrive at every poll. */
  final List<Runnable> polled = new ArrayList<>();

  private long nowMs = 1_000_000;

  @Override
  public long nowMs() {
    return nowMs;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  @Override
  public void afterNextPoll(Runnable task) {
    polled.forEach(Runnable::run);
    tasks.add(task);
  }

  @Override
  public Timer schedule(long delayMs, Runnable task) {
    Scheduled timer = new Scheduled(nowMs + Math.max(1, delayMs), task);
    timers.add(timer);
    return () -> timers.remove(timer);
  }

  void runTasks() {
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
  }

  void advance(long millis) {
    long endMs = nowMs + millis;
    while (!timers.isEmpty() && timers.peek().atMs() <= endMs) {
      Scheduled timer = timers.remove();
      nowMs = timer.atMs();
      timer.task().run();
    }
    nowMs = endMs;
  }

  int timerCount() {
    return timers.size();
  }
}
