package io.sluice.broker.access;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Callable;

/**
 * Runs password hashes off the loop, one at a time. Addresses take turns, so that a flood from one
 * delays the others by one hash. Confined to the loop.
 */
final class HashQueue {
  private static final int MAX_WAITING = 1024;

  /** Runs a task on another thread, and completes the future on the loop. */
  @FunctionalInterface
  interface OffLoop {
    <T> Future<T> run(Callable<T> task);
  }

  private final OffLoop offLoop;
  private final Map<String, Queue<Runnable>> byAddress = new LinkedHashMap<>();
  private int waiting;
  private boolean busy;

  HashQueue(OffLoop offLoop) {
    this.offLoop = offLoop;
  }

  boolean isFull() {
    return waiting >= MAX_WAITING;
  }

  <T> Future<T> submit(String address, Callable<T> hash) {
    Promise<T> result = Promise.promise();
    waiting++;
    byAddress
        .computeIfAbsent(address, first -> new ArrayDeque<>())
        .add(() -> offLoop.run(hash).andThen(done -> runNext()).onComplete(result));
    if (!busy) {
      runNext();
    }
    return result.future();
  }

  private void runNext() {
    busy = waiting > 0;
    if (busy) {
      String address = byAddress.keySet().iterator().next();
      Queue<Runnable> line = Objects.requireNonNull(byAddress.remove(address));
      Runnable next = line.remove();
      waiting--;
      if (!line.isEmpty()) {
        byAddress.put(address, line);
      }
      next.run();
    }
  }
}
