package io.sluice.bench;

/** An XREADGROUP for new entries that must find as many as it asks for. */
record GroupRead(String key, String group, String consumer, int count) {
  RespBuffer request() {
    return new RespBuffer()
        .command("XREADGROUP", "GROUP", group, consumer, "COUNT", count, "STREAMS", key, ">");
  }

  /** The reply as far as its first entry. */
  byte[] replyHead() {
    return new RespBuffer().array(1).array(2).bulks(key).array(count).toBytes();
  }
}
