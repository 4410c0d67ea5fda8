package io.sluice.bench;

/** Sends XADDs in batches until the outbox is empty. Each must be answered with an ID. */
final class AddPipeline implements Conversation {
  private final Outbox outbox;
  private final int depth;
  private int unanswered;

  AddPipeline(Outbox outbox, int depth) {
    this.outbox = outbox;
    this.depth = depth;
  }

  int unanswered() {
    return unanswered;
  }

  @Override
  public boolean ask(RespBuffer out) {
    unanswered = outbox.writeAdds(out, depth);
    return unanswered > 0;
  }

  @Override
  public boolean hear(ReplyScanner in) {
    while (unanswered > 0 && in.id()) {
      unanswered--;
    }
    return unanswered == 0;
  }
}
