package io.sluice.broker.engine;

import java.util.ArrayDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds each reply until the journal is durable up to the state that the reply saw.
 *
 * <p>Reads and errors wait too. Otherwise a client could see an entry that a crash then erases, and
 * whose ID later names another message. Replies leave in the order they came. Confined to the loop.
 */
final class ReplyGate {
  private static final Logger LOG = LoggerFactory.getLogger(ReplyGate.class);

  private record Held(long position, Runnable reply) {}

  private final ArrayDeque<Held> held = new ArrayDeque<>();
  private long durablePosition;
  private boolean releasing;

  void hold(long position, Runnable reply) {
    held.addLast(new Held(position, reply));
  }

  void advanceTo(long position) {
    durablePosition = position;
  }

  /** Sends the replies whose state is durable. A reply may run operations and so hold others. */
  void release() {
    if (releasing) {
      return;
    }
    releasing = true;
    try {
      while (!held.isEmpty() && held.getFirst().position() <= durablePosition) {
        send(held.removeFirst().reply());
      }
    } finally {
      releasing = false;
    }
  }

  private static void send(Runnable reply) {
    try {
      reply.run();
    } catch (RuntimeException e) {
      LOG.error("A reply could not be sent", e);
    }
  }
}
