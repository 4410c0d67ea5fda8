package io.sluice.broker.storage;

import static java.nio.file.StandardOpenOption.READ;

import io.sluice.broker.bytes.ByteReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads a file through a window, so that recovery holds one frame in memory and not the file. */
final class FileWindow implements Closeable {
  static final int WINDOW_BYTES = 1 << 20;

  private final DiskFile file;
  private final long size;
  private byte[] window = new byte[0];
  private long windowStart;
  private long windowEnd;

  FileWindow(Path path) throws IOException {
    file = new DiskFile(path, false, READ);
    size = file.size();
  }

  long size() {
    return size;
  }

  /** Returns the bytes at an offset, or as many as the file has. They last until the next call. */
  ByteBuffer read(long offset, int wanted) throws IOException {
    int count = (int) Math.max(0, Math.min(wanted, size - offset));
    if (offset < windowStart || offset + count > windowEnd) {
      int length = (int) Math.max(0, Math.min(size - offset, Math.max(count, WINDOW_BYTES)));
      if (length > window.length) {
        window = new byte[length];
      }
      windowStart = offset;
      windowEnd = offset;
      file.read(ByteBuffer.wrap(window, 0, length), offset, length);
      windowEnd += length;
    }
    return ByteBuffer.wrap(window, (int) (offset - windowStart), count).slice();
  }

  /** Returns the valid frame header at an offset, if there is one and it has this number. */
  @Nullable FrameHeader header(long offset, long epoch, long number) throws IOException {
    FrameHeader header = FrameHeader.at(read(offset, FrameHeader.BYTES), 0, epoch);
    return header != null && header.number() == (int) number ? header : null;
  }

  /** Returns the payload of the frame at an offset, unless it is empty or fails its checksum. */
  @Nullable ByteReader payload(long offset, FrameHeader header) throws IOException {
    if (header.payloadBytes() <= 0) {
      return null;
    }
    ByteBuffer bytes = read(offset + FrameHeader.BYTES, header.payloadBytes());
    ByteReader payload = new ByteReader(bytes.array(), bytes.arrayOffset(), bytes.remaining());
    return header.describes(payload) ? payload : null;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
