package io.sluice.bench;

import static io.sluice.bench.RespBuffer.LINE_END;

/** An entry with one field, whose value is a payload, as requests and replies encode it. */
final class EntryFormat {
  private static final String FIELD = "v";

  private final PayloadPool payloads;
  private final byte[] beforeValue;

  EntryFormat(PayloadPool payloads) {
    this.payloads = payloads;
    beforeValue = upToValue(new RespBuffer().array(2));
  }

  int valueBytes() {
    return payloads.valueBytes();
  }

  /** What lies between an entry's ID and its value in a reply. */
  byte[] beforeValue() {
    return beforeValue;
  }

  /** Encodes an XADD as far as its value, for {@link #writeAdd}. */
  byte[] addHead(String key, String id) {
    return upToValue(new RespBuffer().array(5).bulks("XADD", key, id));
  }

  void writeAdd(RespBuffer out, byte[] addHead, int sequence) {
    out.put(addHead).putPayload(payloads, sequence).put(LINE_END);
  }

  void writeEntry(RespBuffer out, String id, int sequence) {
    out.array(2).bulks(id).put(beforeValue).putPayload(payloads, sequence).put(LINE_END);
  }

  private byte[] upToValue(RespBuffer start) {
    return start.bulks(FIELD).line("$" + valueBytes()).toBytes();
  }
}
