package io.sluice.broker.engine;

import io.vertx.core.Context;
import io.vertx.core.internal.ContextInternal;
import java.util.concurrent.TimeUnit;

/** A {@link Loop} on a Vert.x event loop. */
public final class VertxLoop implements Loop {
  private final Context context;

  public VertxLoop(Context context) {
    this.context = context;
  }

  @Override
  public long nowMs() {
    return System.currentTimeMillis();
  }

  @Override
  public void execute(Runnable task) {
    context.runOnContext(ignored -> task.run());
  }

  /** Netty takes up timers, even those with no delay, only after it has polled. */
  @Override
  public void afterNextPoll(Runnable task) {
    var unused =
        ((ContextInternal) context)
            .nettyEventLoop()
            .schedule(() -> execute(task), 0, TimeUnit.NANOSECONDS);
  }

  @Override
  public Timer schedule(long delayMs, Runnable task) {
    long id = context.owner().setTimer(Math.max(1, delayMs), ignored -> task.run());
    return () -> context.owner().cancelTimer(id);
  }
}
