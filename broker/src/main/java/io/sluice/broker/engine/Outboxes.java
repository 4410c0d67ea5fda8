package io.sluice.broker.engine;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the unsent replies of all clients together, since one message may be due to thousands.
 *
 * <p>While the bound is reached no further reply is made, and a client that has stopped reading is
 * disconnected so that it cannot hold up the others. Confined to the loop.
 */
public final class Outboxes {
  private static final Logger LOG = LoggerFactory.getLogger(Outboxes.class);
  private static final long PATIENCE_MS = 5_000;
  private static final long CHECK_INTERVAL_MS = 1_000;

  /** Those whose socket has a reply that it has not taken. */
  final Set<Outbox> writing = new HashSet<>();

  private final Engine engine;
  private final long limitBytes;
  private final Set<Runnable> waitingForRoom = new LinkedHashSet<>();
  private long bytes;
  private boolean checking;

  Outboxes(Engine engine, long limitBytes) {
    this.engine = engine;
    this.limitBytes = limitBytes;
  }

  /** Returns a new outbox. {@code disconnect} must drop its client's unsent replies at once. */
  public Outbox open(Runnable disconnect) {
    return new Outbox(engine, this, disconnect);
  }

  public boolean isFull() {
    return bytes >= limitBytes;
  }

  /**
   * Runs the task on the loop when they are next below the bound, once however often it is given.
   */
  public void whenRoom(Runnable task) {
    waitingForRoom.add(task);
  }

  void charge(int cost) {
    bytes += cost;
    checkSoon();
  }

  void refund(int cost) {
    bytes -= cost;
    if (!waitingForRoom.isEmpty() && !isFull()) {
      waitingForRoom.forEach(engine.loop()::execute);
      waitingForRoom.clear();
    }
  }

  private void checkSoon() {
    if (isFull() && !checking) {
      checking = true;
      engine.loop().schedule(CHECK_INTERVAL_MS, this::disconnectStuckClients);
    }
  }

  private void disconnectStuckClients() {
    List<Outbox> stuck = writing.stream().filter(each -> each.isStuckFor(PATIENCE_MS)).toList();
    if (isFull() && !stuck.isEmpty()) {
      LOG.warn("Disconnecting {} clients whose unread replies hold up the others", stuck.size());
      stuck.forEach(Outbox::disconnect);
    }
    checking = false;
    checkSoon();
  }
}
