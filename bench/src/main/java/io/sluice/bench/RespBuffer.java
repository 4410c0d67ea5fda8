package io.sluice.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;

/**
 * RESP being put together: requests, or the replies that they must get. The methods that encode are
 * for set-up. Those that copy allocate nothing once the buffer has grown.
 */
final class RespBuffer {
  static final byte[] LINE_END = {'\r', '\n'};

  private byte[] bytes = new byte[256];
  private ByteBuffer unsent = ByteBuffer.wrap(bytes);
  private int length;

  RespBuffer line(String text) {
    return put(text.getBytes(US_ASCII)).put(LINE_END);
  }

  RespBuffer array(int elements) {
    return line("*" + elements);
  }

  RespBuffer integer(long value) {
    return line(":" + value);
  }

  private RespBuffer bulk(byte[] value) {
    return line("$" + value.length).put(value).put(LINE_END);
  }

  /** Adds the text of each value as a bulk string. */
  RespBuffer bulks(Object... values) {
    for (Object value : values) {
      bulk(value.toString().getBytes(US_ASCII));
    }
    return this;
  }

  RespBuffer command(Object... words) {
    return array(words.length).bulks(words);
  }

  RespBuffer put(byte[] source) {
    return put(source, 0, source.length);
  }

  RespBuffer put(RespBuffer source) {
    return put(source.bytes, 0, source.length);
  }

  RespBuffer put(byte[] source, int offset, int count) {
    int start = extend(count);
    System.arraycopy(source, offset, bytes, start, count);
    return this;
  }

  RespBuffer putPayload(PayloadPool payloads, int sequence) {
    int start = extend(payloads.valueBytes());
    payloads.write(sequence, bytes, start);
    return this;
  }

  byte[] toBytes() {
    return Arrays.copyOf(bytes, length);
  }

  void clear() {
    length = 0;
    unsent.clear();
  }

  /** Sends as much as the channel takes, and returns whether that was everything. */
  boolean sendTo(WritableByteChannel channel) throws IOException {
    channel.write(unsent.limit(length));
    return !unsent.hasRemaining();
  }

  /** Returns where the added bytes start. */
  private int extend(int count) {
    int start = length;
    length += count;
    if (length > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(length, 2 * bytes.length));
      unsent = ByteBuffer.wrap(bytes).position(unsent.position());
    }
    return start;
  }
}
