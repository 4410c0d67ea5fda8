package io.sluice.bench;

import static io.sluice.bench.RespBuffer.LINE_END;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.util.Arrays;

/**
 * Checks a connection's replies where they lie, without allocating.
 *
 * <p>The workloads know what each reply must be, apart from the IDs that the server picks, so this
 * compares rather than parses. Each check returns false if it needs more bytes, and must then be
 * repeated after the next read. It throws at anything unexpected, such as an error or another
 * count.
 */
final class ReplyScanner {
  private static final int BUFFER_BYTES = 128 * 1024;
  private static final int MAX_QUOTED_BYTES = 200;
  private static final int MIN_ID_BYTES = "0-1".length();
  private static final int MAX_ID_BYTES = 41;
  private static final int INCOMPLETE = -1;
  private static final byte[] PAIR = new RespBuffer().array(2).toBytes();

  private final byte[] bytes = new byte[BUFFER_BYTES];
  private final ByteBuffer free = ByteBuffer.wrap(bytes);
  private int position;
  private int limit;

  /** How far an unfinished {@link #expect} has come. */
  private int matchedBytes;

  void readFrom(ReadableByteChannel channel) throws IOException {
    System.arraycopy(bytes, position, bytes, 0, limit - position);
    free.position(limit - position);
    position = 0;
    if (channel.read(free) < 0) {
      throw new BenchFailure("The server closed a connection.");
    }
    limit = free.position();
  }

  /** Consumes exactly these bytes, which may be more than one read holds. */
  boolean expect(byte[] expected) {
    int count = Math.min(expected.length - matchedBytes, limit - position);
    compare(position, expected, matchedBytes, count);
    position += count;
    matchedBytes += count;
    if (matchedBytes < expected.length) {
      return false;
    }
    matchedBytes = 0;
    return true;
  }

  /** Consumes a stream ID. */
  boolean id() {
    int end = endOfId(position);
    if (end == INCOMPLETE) {
      return false;
    }
    position = end;
    return true;
  }

  /** Consumes an entry. Its value goes to {@code arrivals}, and its encoded ID to {@code ids}. */
  boolean entry(EntryFormat format, Arrivals arrivals, RespBuffer ids) {
    int idStart = endOf(PAIR, position);
    int idEnd = endOfId(idStart);
    int valueStart = endOf(format.beforeValue(), idEnd);
    if (valueStart == INCOMPLETE) {
      return false;
    }
    int end = endOf(LINE_END, valueStart + format.valueBytes());
    if (end == INCOMPLETE) {
      return false;
    }
    arrivals.record(bytes, valueStart, format.valueBytes());
    ids.put(bytes, idStart, idEnd - idStart);
    position = end;
    return true;
  }

  void requireNothingMore() {
    if (position < limit) {
      throw unexpected(position, "nothing more");
    }
  }

  private int endOf(byte[] expected, int start) {
    if (start == INCOMPLETE || start >= limit) {
      return INCOMPLETE;
    }
    int count = Math.min(expected.length, limit - start);
    compare(start, expected, 0, count);
    return count < expected.length ? INCOMPLETE : start + count;
  }

  private int endOfId(int start) {
    if (start == INCOMPLETE || start == limit) {
      return INCOMPLETE;
    }
    requireId(bytes[start] == '$', start);
    int at = start + 1;
    int length = 0;
    for (; at < limit && bytes[at] != '\r'; at++) {
      length = length * 10 + bytes[at] - '0';
      requireId(isDigit(at) && length <= MAX_ID_BYTES, start);
    }
    int textStart = endOf(LINE_END, at);
    if (textStart == INCOMPLETE) {
      return INCOMPLETE;
    }
    requireId(length >= MIN_ID_BYTES, start);
    int textEnd = textStart + length;
    int end = endOf(LINE_END, textEnd);
    if (end != INCOMPLETE) {
      int dash = endOfDigits(textStart);
      requireId(dash > textStart && dash < textEnd - 1 && bytes[dash] == '-', start);
      requireId(endOfDigits(dash + 1) == textEnd, start);
    }
    return end;
  }

  /** The caller has seen a line end further on, which stops the search. */
  private int endOfDigits(int start) {
    int at = start;
    while (isDigit(at)) {
      at++;
    }
    return at;
  }

  private boolean isDigit(int at) {
    return bytes[at] >= '0' && bytes[at] <= '9';
  }

  private void requireId(boolean condition, int start) {
    if (!condition) {
      throw unexpected(start, "a stream ID");
    }
  }

  private void compare(int start, byte[] expected, int offset, int count) {
    int same = Arrays.mismatch(bytes, start, start + count, expected, offset, offset + count);
    if (same < 0) {
      return;
    }
    while (same > 0 && expected[offset + same - 1] != '\n') {
      same--; // A whole line reads better than its end.
    }
    throw unexpected(start + same, quoteLine(expected, offset + same, expected.length));
  }

  private BenchFailure unexpected(int start, String expected) {
    return new BenchFailure(
        "Expected %s but the server sent %s.".formatted(expected, quoteLine(bytes, start, limit)));
  }

  private static String quoteLine(byte[] source, int start, int end) {
    String text = new String(source, start, Math.min(end - start, MAX_QUOTED_BYTES), US_ASCII);
    return "'" + text.replaceFirst("(?s)\r\n.*", "").replaceAll("[^ -~]", "?") + "'";
  }
}
