package io.sluice.bench;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.DoubleStream;
import redis.clients.jedis.Protocol.Command;

/** Times one PING after another, a millisecond apart, on a thread and connection of its own. */
final class PingProbe {
  private final FutureTask<Quantiles> probing;
  private volatile boolean stopping;

  PingProbe(Server server) {
    probing = new FutureTask<>(() -> probe(server));
    Thread thread = new Thread(probing, "probe");
    thread.setDaemon(true);
    thread.start();
  }

  /** Does something whose cost to the server the probe should not see. */
  synchronized <T> T unobserved(Callable<T> action) throws Exception {
    return action.call();
  }

  /** Returns the round trips in milliseconds. */
  Quantiles stop() throws Exception {
    stopping = true;
    return probing.get();
  }

  private Quantiles probe(Server server) throws InterruptedException {
    DoubleStream.Builder roundTripsMs = DoubleStream.builder();
    try (Commands commands = server.connect()) {
      do {
        roundTripsMs.add(roundTripMs(commands));
        Thread.sleep(1);
      } while (!stopping);
    }
    return new Quantiles(roundTripsMs.build());
  }

  private synchronized double roundTripMs(Commands commands) {
    long startNanos = System.nanoTime();
    commands.expect("PONG", Command.PING);
    return (System.nanoTime() - startNanos) / 1e6;
  }
}
