package io.sluice.broker.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Stops the broker when the JVM ends. Being asked to stop is no failure, so it exits with 0. */
final class Shutdown {
  private static final long DEADLINE_MS = 4_500;

  private volatile @Nullable Broker broker;
  private volatile boolean failed;

  /** Starts the broker. A signal that comes meanwhile ends the process at once, which is safe. */
  Broker start(Supplier<Broker> starter) {
    Thread hook = new Thread(this::stop, "sluice-shutdown");
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      Broker started = starter.get();
      broker = started;
      return started;
    } catch (RuntimeException | Error e) {
      Runtime.getRuntime().removeShutdownHook(hook);
      throw e;
    }
  }

  /** Makes the exit code 1. */
  void noteFailure() {
    failed = true;
  }

  private void stop() {
    Broker running = broker;
    if (running != null) {
      CompletableFuture.runAsync(running::close)
          .orTimeout(DEADLINE_MS, TimeUnit.MILLISECONDS)
          .exceptionally(
              cause -> {
                LoggerFactory.getLogger(Broker.class)
                    .error(
                        "The broker did not stop cleanly. All that it confirmed is on disk.",
                        cause);
                noteFailure();
                return null;
              })
          .join();
    }
    // The JVM would otherwise report the signal, as 143.
    Runtime.getRuntime().halt(failed ? 1 : 0);
  }
}
