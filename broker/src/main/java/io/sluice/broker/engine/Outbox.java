package io.sluice.broker.engine;

/** One client's replies, from when they are made until its socket has taken them. */
public final class Outbox {
  /** What a waiting reply costs besides its bytes, so that small ones are bounded too. */
  private static final int REPLY_OVERHEAD_BYTES = 256;

  /** Writes one reply. */
  @FunctionalInterface
  public interface Write {
    /** Must run the callback once the reply has left, or never will. */
    void start(Runnable onFinished);
  }

  private final Engine engine;
  private final Outboxes all;
  private final Runnable disconnect;
  private long bytes;
  private int writing;
  private long progressAtMs;

  Outbox(Engine engine, Outboxes all, Runnable disconnect) {
    this.engine = engine;
    this.all = all;
    this.disconnect = disconnect;
  }

  public long bytes() {
    return bytes;
  }

  /** Passes a reply through the reply gate and on to the socket. */
  public void send(int replyBytes, Write write, Runnable onSent) {
    int cost = replyBytes + REPLY_OVERHEAD_BYTES;
    bytes += cost;
    all.charge(cost);
    engine.whenDurable(
        () -> {
          if (writing++ == 0) {
            progressAtMs = engine.nowMs();
            all.writing.add(this);
          }
          write.start(
              () -> {
                sent(cost);
                onSent.run();
              });
        });
  }

  /** Tells whether the client has had replies to read for this long, and has finished none. */
  public boolean isStuckFor(long millis) {
    return writing > 0 && engine.nowMs() - progressAtMs >= millis;
  }

  void disconnect() {
    disconnect.run();
  }

  private void sent(int cost) {
    if (--writing == 0) {
      all.writing.remove(this);
    }
    progressAtMs = engine.nowMs();
    bytes -= cost;
    all.refund(cost);
  }
}
