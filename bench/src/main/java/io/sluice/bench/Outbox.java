package io.sluice.bench;

/** A round's unsent messages, which all connections draw on so that they finish together. */
final class Outbox {
  private final EntryFormat format;
  private final byte[] addHead;
  private final int messages;
  private int sent;

  Outbox(String key, int messages, EntryFormat format) {
    this.format = format;
    this.messages = messages;
    addHead = format.addHead(key, "*");
  }

  /** Writes an XADD for each of the next messages, and returns how many there were. */
  int writeAdds(RespBuffer out, int maxCount) {
    int count = Math.min(maxCount, messages - sent);
    for (int i = 0; i < count; i++) {
      format.writeAdd(out, addHead, sent++);
    }
    return count;
  }
}
