package io.sluice.broker.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryId;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.function.Consumer;

/**
 * Encodes one client's replies, in RESP2 or RESP3. It has a buffer only from {@link #beginReply} to
 * {@link #recycle}, so an idle client costs none.
 */
final class RespWriter {
  private static final int KEPT_BYTES = 1 << 20;
  private static final int MAX_HEADER_BYTES = Decimals.MAX_DIGITS + 3;

  /** The buffers that no writer has at the moment. Only a few are ever in use at once. */
  static final class Spares {
    private final ArrayDeque<ByteWriter> buffers = new ArrayDeque<>();
    private final ByteWriter none = new ByteWriter(0);
  }

  private final Spares spares;
  private final int maxReplyBytes;
  private ByteWriter out;
  private boolean resp3;
  private int replyStart;

  // Neighbouring IDs mostly share their millisecond, which is most of their digits.
  private final byte[] msDigits = new byte[Decimals.MAX_DIGITS];
  private int msDigitCount = Decimals.put(msDigits, 0, 0);
  private long digitsMs;

  RespWriter(Spares spares, int maxReplyBytes) {
    this.spares = spares;
    this.maxReplyBytes = maxReplyBytes;
    this.out = spares.none;
  }

  int protocol() {
    return resp3 ? 3 : 2;
  }

  void useProtocol(int version) {
    resp3 = version == 3;
  }

  /** Starts the reply to one request. The commands of a transaction share one. */
  void beginReply() {
    if (out == spares.none) {
      out = spares.buffers.isEmpty() ? new ByteWriter(0) : spares.buffers.pop();
    }
    replyStart = out.length();
  }

  byte[] array() {
    return out.array();
  }

  int length() {
    return out.length();
  }

  /** Forgets what has been written, and gives the buffer back. */
  void recycle() {
    if (out != spares.none) {
      out.reset(KEPT_BYTES);
      spares.buffers.push(out);
      out = spares.none;
    }
  }

  /** Gives the buffer back after a reply that came to nothing, unless earlier ones are in it. */
  void recycleIfEmpty() {
    if (out.length() == 0) {
      recycle();
    }
  }

  /** Takes back everything written since the length was {@code length}. */
  void rewindTo(int length) {
    out.truncate(length);
  }

  /** Tells whether the reply may grow further. */
  boolean hasRoom() {
    return out.length() - replyStart < maxReplyBytes;
  }

  /** Refuses a reply that has grown too large, where cutting it short would give a wrong result. */
  void requireRoom() {
    requireRoomFor(0);
  }

  void requireRoomFor(int bytes) {
    if (out.length() - replyStart >= maxReplyBytes - bytes) {
      throw RespError.overLimit(
          "ERR the reply would be over " + maxReplyBytes + " bytes: ask for less");
    }
  }

  void ok() {
    status("OK");
  }

  void status(String text) {
    line('+', text);
  }

  /** Line breaks become spaces, since the text may quote the client and a break ends the reply. */
  void error(RespError error) {
    line('-', error.text().replace('\r', ' ').replace('\n', ' '));
  }

  void integer(long value) {
    if (value < 0) {
      line(':', Long.toString(value));
    } else {
      header(':', value);
    }
  }

  void integer(boolean value) {
    integer(value ? 1 : 0);
  }

  void nilBulk() {
    line(resp3 ? '_' : '$', resp3 ? "" : "-1");
  }

  void nilArray() {
    line(resp3 ? '_' : '*', resp3 ? "" : "-1");
  }

  void bulk(byte[] source, int offset, int length) {
    int at = out.advance(MAX_HEADER_BYTES + length + 2);
    byte[] bytes = out.array();
    at = putHeader(bytes, at, '$', length);
    System.arraycopy(source, offset, bytes, at, length);
    out.truncate(putLineEnd(bytes, at + length));
  }

  void bulk(Name name) {
    bulk(name.toByteArray(), 0, name.length());
  }

  /** Writes text in which a character stands for one byte. */
  void bulk(String text) {
    bulk(text.getBytes(ISO_8859_1), 0, text.length());
  }

  /** Writes text that is meant to be shown as it is. */
  void verbatim(String text) {
    int start = out.length();
    bulk(resp3 ? "txt:" + text : text);
    out.array()[start] = (byte) (resp3 ? '=' : '$');
  }

  /** Writes a key of a map. Its value comes next. */
  RespWriter field(String name) {
    bulk(name);
    return this;
  }

  void array(long count) {
    header('*', count);
  }

  /** Writes an array with one reply for each item, or refuses if they do not fit. */
  <T> void each(Collection<T> items, Consumer<T> writer) {
    array(items.size());
    for (T item : items) {
      requireRoom();
      writer.accept(item);
    }
  }

  void set(long count) {
    header(resp3 ? '~' : '*', count);
  }

  void map(long pairs) {
    header(resp3 ? '%' : '*', resp3 ? pairs : 2 * pairs);
  }

  /** Makes an array of the {@code count} replies written since the length was {@code start}. */
  void wrapInArray(int start, long count) {
    wrap(start, '*', count);
  }

  /** Begins one stream's part of a read: a pair of its own in RESP2, or a map's key in RESP3. */
  void beginStream(Name key) {
    if (!resp3) {
      array(2);
    }
    bulk(key);
  }

  void wrapStreams(int start, long count) {
    wrap(start, resp3 ? '%' : '*', count);
  }

  void entry(Entry entry) {
    array(2);
    idAndFields(entry);
  }

  void idAndFields(Entry entry) {
    id(entry.ms(), entry.seq());
    array(2L * entry.fieldsLeft());
    while (entry.nextField()) {
      bulk(entry.bytes(), entry.nameOffset(), entry.nameLength());
      bulk(entry.bytes(), entry.valueOffset(), entry.valueLength());
    }
  }

  void id(EntryId id) {
    id(id.ms(), id.seq());
  }

  void id(long ms, long seq) {
    if (ms != digitsMs) {
      digitsMs = ms;
      msDigitCount = Decimals.put(msDigits, 0, ms);
    }
    int length = msDigitCount + 1 + Decimals.digitsOf(seq);
    int at = out.advance(MAX_HEADER_BYTES + length + 2);
    byte[] bytes = out.array();
    at = putHeader(bytes, at, '$', length);
    System.arraycopy(msDigits, 0, bytes, at, msDigitCount);
    at += msDigitCount;
    bytes[at++] = '-';
    out.truncate(putLineEnd(bytes, Decimals.put(bytes, at, seq)));
  }

  /** Puts an ID in front of what has been written since the length was {@code place}. */
  void insertId(int place, EntryId id) {
    int end = out.length();
    id(id);
    int size = out.length() - end;
    out.openGap(place, size);
    System.arraycopy(out.array(), end + size, out.array(), place, size);
    out.truncate(end + size);
  }

  private void wrap(int start, char marker, long count) {
    out.openGap(start, Decimals.digitsOf(count) + 3);
    putHeader(out.array(), start, marker, count);
  }

  private void line(char marker, String text) {
    out.writeByte(marker);
    out.writeBytes(text.getBytes(ISO_8859_1));
    out.writeByte('\r');
    out.writeByte('\n');
  }

  private void header(char marker, long value) {
    int at = out.advance(MAX_HEADER_BYTES);
    out.truncate(putHeader(out.array(), at, marker, value));
  }

  private static int putHeader(byte[] bytes, int offset, char marker, long value) {
    bytes[offset] = (byte) marker;
    return putLineEnd(bytes, Decimals.put(bytes, offset + 1, value));
  }

  private static int putLineEnd(byte[] bytes, int offset) {
    bytes[offset] = '\r';
    bytes[offset + 1] = '\n';
    return offset + 2;
  }
}
