package io.sluice.broker.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryId;
import io.sluice.protocol.Payloads;
import io.vertx.core.buffer.Buffer;

/** Encodes RESP2 replies. */
final class RespWriter {
  private static final int KEPT_BYTES = 128 << 10;
  private static final byte[] NIL_BULK = "$-1\r\n".getBytes(US_ASCII);
  private static final byte[] NIL_ARRAY = "*-1\r\n".getBytes(US_ASCII);

  private final ByteWriter out = new ByteWriter(0);
  private final int maxReplyBytes;

  RespWriter(int maxReplyBytes) {
    this.maxReplyBytes = maxReplyBytes;
  }

  int length() {
    return out.length();
  }

  /** Takes back everything written since the length was {@code length}. */
  void rewindTo(int length) {
    out.truncate(length);
  }

  /** Tells whether the reply that began at this length may grow further. */
  boolean hasRoom(int replyStart) {
    return out.length() - replyStart < maxReplyBytes;
  }

  /** Refuses a reply that has grown too large, where cutting it short would give a wrong result. */
  void requireRoom(int replyStart) {
    if (!hasRoom(replyStart)) {
      throw new RespError(
          "ERR the reply would be over " + maxReplyBytes + " bytes: ask for a smaller count");
    }
  }

  /** Returns what has been written, and starts afresh. */
  Buffer take() {
    int length = out.length();
    // A large array is handed over, since the reset gives it up anyway.
    byte[] bytes = out.array().length > KEPT_BYTES ? out.array() : out.toByteArray();
    out.reset(KEPT_BYTES);
    return Payloads.wrap(bytes, 0, length);
  }

  void status(String text) {
    line('+', text);
  }

  /** Line breaks become spaces, since the text may quote the client and a break ends the reply. */
  void error(String text) {
    line('-', text.replace('\r', ' ').replace('\n', ' '));
  }

  void integer(long value) {
    if (value < 0) {
      line(':', Long.toString(value));
    } else {
      header(':', value);
    }
  }

  void nilBulk() {
    out.writeBytes(NIL_BULK);
  }

  void nilArray() {
    out.writeBytes(NIL_ARRAY);
  }

  void bulk(byte[] bytes, int offset, int length) {
    header('$', length);
    out.writeBytes(bytes, offset, length);
    putLineEnd(out.advance(2));
  }

  void bulk(Name name) {
    bulk(name.toByteArray(), 0, name.length());
  }

  void id(EntryId id) {
    id(id.ms(), id.seq());
  }

  void array(long count) {
    header('*', count);
  }

  /** Makes an array of the {@code count} replies written since the length was {@code start}. */
  void wrapInArray(int start, long count) {
    int digits = digitsOf(count);
    out.openGap(start, digits + 3);
    putHeader(start, '*', count, digits);
  }

  void entry(Entry entry) {
    array(2);
    id(entry.ms(), entry.seq());
    array(2L * entry.fieldsLeft());
    while (entry.nextField()) {
      bulk(entry.bytes(), entry.nameOffset(), entry.nameLength());
      bulk(entry.bytes(), entry.valueOffset(), entry.valueLength());
    }
  }

  private void id(long ms, long seq) {
    int msDigits = digitsOf(ms);
    int length = msDigits + 1 + digitsOf(seq);
    header('$', length);
    int start = out.advance(length + 2);
    putDigits(start + msDigits, ms);
    out.array()[start + msDigits] = '-';
    putDigits(start + length, seq);
    putLineEnd(start + length);
  }

  private void line(char marker, String text) {
    out.writeByte(marker);
    out.writeBytes(text.getBytes(UTF_8));
    putLineEnd(out.advance(2));
  }

  private void header(char marker, long value) {
    int digits = digitsOf(value);
    putHeader(out.advance(digits + 3), marker, value, digits);
  }

  private void putHeader(int offset, char marker, long value, int digits) {
    out.array()[offset] = (byte) marker;
    putDigits(offset + 1 + digits, value);
    putLineEnd(offset + 1 + digits);
  }

  private void putLineEnd(int offset) {
    out.array()[offset] = '\r';
    out.array()[offset + 1] = '\n';
  }

  /** Writes an unsigned number so that it ends just before the offset. */
  private void putDigits(int end, long value) {
    byte[] bytes = out.array();
    do {
      long rest = value < 0 ? Long.divideUnsigned(value, 10) : value / 10;
      bytes[--end] = (byte) ('0' + (value - rest * 10));
      value = rest;
    } while (value != 0);
  }

  private static int digitsOf(long unsigned) {
    if (unsigned < 0) {
      return Long.toUnsignedString(unsigned).length();
    }
    int digits = 1;
    for (long bound = 10; digits < 19 && unsigned >= bound; bound *= 10) {
      digits++;
    }
    return digits;
  }
}
