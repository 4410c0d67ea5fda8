package io.sluice.broker.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Clients that work at the same time, each on a thread of its own. */
public final class Crowd {
  @FunctionalInterface
  public interface Work {
    void run(int number) throws Exception;
  }

  private final List<CompletableFuture<?>> members = new ArrayList<>();

  public Crowd add(int count, Work work) {
    for (int i = 0; i < count; i++) {
      int number = i;
      members.add(CompletableFuture.runAsync(() -> run(work, number), Crowd::onNewThread));
    }
    return this;
  }

  /** Waits for all of them, and throws if any failed. */
  public void join() {
    CompletableFuture.allOf(members.toArray(CompletableFuture<?>[]::new)).join();
  }

  private static void run(Work work, int number) {
    try {
      work.run(number);
    } catch (Exception e) {
      throw new CompletionException(e);
    }
  }

  private static void onNewThread(Runnable task) {
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
  }
}
