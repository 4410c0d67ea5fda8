package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.ByteWriter;
import java.io.OutputStream;

/**
 * Buffers bytes for standard output. Where {@code System.out} would swallow a failed write, this
 * throws a {@link Failure}. Text is UTF-8, as messages are printed.
 */
final class StandardOutput extends OutputStream {
  private static final int BUFFER_BYTES = 64 << 10;

  private final ByteWriter buffer = new ByteWriter(256);

  static void print(String text) {
    StandardOutput out = new StandardOutput();
    out.write(text.getBytes(UTF_8));
    out.flush();
  }

  @Override
  public void write(int oneByte) {
    buffer.writeByte(oneByte);
  }

  @Override
  public void write(byte[] bytes) {
    write(bytes, 0, bytes.length);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    buffer.writeBytes(bytes, offset, length);
    if (buffer.length() >= BUFFER_BYTES) {
      flush();
    }
  }

  @Override
  public void flush() {
    System.out.write(buffer.array(), 0, buffer.length());
    buffer.truncate(0);
    if (System.out.checkError()) {
      throw Failure.of(
          Terminal.outputIsPipe() ? Exit.OUTPUT_CLOSED : Exit.FAILED,
          "Cannot write the output: it is closed, or its disk is full.");
    }
  }
}
