package io.sluice.broker.engine;

import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.Stream;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Deletes expired keys and forgets old idempotent IDs, a slice at a time. Whatever looks at either
 * checks the time itself, so this only frees memory and wakes the readers of an expired key.
 */
final class Sweeper {
  private static final int SLICE = 1000;
  private static final long TOKEN_INTERVAL_MS = 250;

  private final Engine engine;

  /** The streams that have idempotent IDs. They are visited in turn. */
  private final Set<Stream> withTokens = new LinkedHashSet<>();

  private final Alarm alarm;

  /** Recovery runs off the loop, and so may set no timer. */
  private boolean started;

  Sweeper(Engine engine) {
    this.engine = engine;
    this.alarm = new Alarm(engine, this::sweep);
  }

  void keyExpires(long atMs) {
    if (atMs != Keyspace.NO_EXPIRY && atMs != Long.MAX_VALUE) {
      sweepAt(atMs + 1);
    }
  }

  void hasTokens(Stream stream) {
    if (withTokens.add(stream)) {
      sweepAt(engine.nowMs() + TOKEN_INTERVAL_MS);
    }
  }

  void streamDeleted(Stream stream) {
    withTokens.remove(stream);
  }

  /** Call this inside an operation. */
  void sweep() {
    started = true;
    keyExpires(engine.databases().deleteExpired(SLICE));
    for (Stream stream : withTokens.stream().limit(SLICE).toList()) {
      withTokens.remove(stream);
      if (stream.idempotentIds().forgetOld(engine.nowMs())) {
        withTokens.add(stream);
      }
    }
    if (!withTokens.isEmpty()) {
      sweepAt(engine.nowMs() + TOKEN_INTERVAL_MS);
    }
  }

  private void sweepAt(long wantedMs) {
    if (started) {
      alarm.watchClockUntil(wantedMs);
    }
  }
}
