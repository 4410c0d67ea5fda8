package io.sluice.broker.resp;

import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Loop;

/** A command that may have to wait for its answer. Meanwhile its client's later ones wait too. */
abstract class BlockedCommand {
  static final long FOR_EVER = 0;

  final Client client;
  private Loop.Timer timeout = Loop.Timer.NONE;

  BlockedCommand(Client client) {
    this.client = client;
  }

  /** Writes the reply for a wait that ran out. */
  abstract void replyEmpty();

  /** Stops listening for whatever would answer it. */
  void stopWaiting() {}

  /** Called inside an operation, once the blocks that it was waiting for have been read. */
  void tryAgain() {}

  long memoryBytes() {
    return 0;
  }

  /** Holds the client back, and tells whether it may be. If not, the reply has been written. */
  final boolean block(long timeoutMs) {
    if (client.inExec) {
      replyEmpty();
      return false;
    }
    client.blocked = this;
    if (timeoutMs != FOR_EVER) {
      Engine engine = client.engine();
      timeout = engine.loop().schedule(timeoutMs, () -> engine.run(this::timeOut));
    }
    return true;
  }

  final void timeOut() {
    client.out().beginReply();
    replyEmpty();
    finish();
  }

  final void fail(RespError error) {
    client.out().beginReply();
    client.out().error(error);
    finish();
  }

  /** Sends the reply that has been written, and lets the client go on. */
  final void finish() {
    abandon();
    client.wire.unblocked();
  }

  /** Ends the wait with no reply. */
  final void abandon() {
    timeout.cancel();
    stopWaiting();
    client.waiter.cancel();
    client.blocked = null;
  }
}
