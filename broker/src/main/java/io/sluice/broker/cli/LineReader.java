package io.sluice.broker.cli;

import io.sluice.broker.bytes.ByteWriter;
import io.sluice.protocol.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Cuts input into lines of bytes, with no decoding. A file saved on Windows gives the same lines as
 * any other, unless it is read raw.
 */
final class LineReader {
  /** What the lines hold. */
  enum Kind {
    TEXT,
    /** Only a line feed is special, and every other byte is kept. */
    RAW,
    /** A message's bytes may each take a six-byte escape. */
    JSON
  }

  private static final int MAX_JSON_BYTES = 6 * Limits.MAX_MESSAGE_BYTES + (1 << 20);
  private static final byte[] UTF8_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  private final InputStream in;
  private final Kind kind;
  private final boolean raw;
  private final byte[] chunk = new byte[64 << 10];
  private final ByteWriter line = new ByteWriter(256);
  private int position;
  private int end;
  private long lineNumber;

  LineReader(InputStream in, Kind kind) {
    this.in = in;
    this.kind = kind;
    this.raw = kind == Kind.RAW;
  }

  /** Returns the next line without its ending, or null when there are no more. */
  byte @Nullable [] next() throws IOException {
    line.truncate(0);
    lineNumber++;
    while (fill()) {
      int start = position;
      while (position < end && chunk[position] != '\n') {
        position++;
      }
      line.writeBytes(chunk, start, position - start);
      if (position < end) {
        position++;
        return contents();
      }
      requireFits(line.length() - UTF8_MARK.length - 1);
    }
    byte[] last = contents();
    return last.length == 0 ? null : last;
  }

  private boolean fill() throws IOException {
    if (position == end) {
      position = 0;
      end = in.read(chunk);
    }
    return end > 0;
  }

  private byte[] contents() throws IOException {
    int to = line.length();
    if (!raw && lineNumber == 1 && startsAsUtf16()) {
      throw new IOException(
          "The input is UTF-16. Save it as UTF-8"
              + (kind == Kind.TEXT ? ", or give --raw to keep its bytes" : ""));
    }
    int from = !raw && lineNumber == 1 && startsWithMark() ? UTF8_MARK.length : 0;
    if (!raw && to > from && line.array()[to - 1] == '\r') {
      to--;
    }
    requireFits(to - from);
    return Arrays.copyOfRange(line.array(), from, to);
  }

  /** Spreadsheets and PowerShell write it. Cut at bytes, its keys and values would be garbled. */
  private boolean startsAsUtf16() {
    int mark = line.length() < 2 ? 0 : ByteBuffer.wrap(line.array()).getChar();
    return mark == 0xFEFF || mark == 0xFFFE;
  }

  private boolean startsWithMark() {
    int length = Math.min(line.length(), UTF8_MARK.length);
    return Arrays.equals(line.array(), 0, length, UTF8_MARK, 0, UTF8_MARK.length);
  }

  private void requireFits(int length) throws IOException {
    int most = kind == Kind.JSON ? MAX_JSON_BYTES : Limits.MAX_MESSAGE_BYTES;
    if (length > most) {
      throw new IOException(
          "Line %d is over %d bytes, the most that a message can hold".formatted(lineNumber, most));
    }
  }
}
