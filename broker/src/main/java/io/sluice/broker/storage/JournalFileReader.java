package io.sluice.broker.storage;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** Reads a file through a window, so that recovery holds one frame in memory and not the file. */
final class JournalFileReader implements Closeable {
  static final int WINDOW_BYTES = 1 << 20;

  private final RandomAccessFile file;
  private final long size;
  private byte[] window = new byte[WINDOW_BYTES];
  private long windowStart;
  private long windowEnd;

  JournalFileReader(Path path) throws IOException {
    file = new RandomAccessFile(path.toFile(), "r");
    size = file.length();
  }

  long size() {
    return size;
  }

  /** Returns the bytes at an offset, or as many as the file has. They last until the next call. */
  ByteBuffer read(long offset, int wanted) throws IOException {
    int count = (int) Math.max(0, Math.min(wanted, size - offset));
    if (offset < windowStart || offset + count > windowEnd) {
      if (count > window.length) {
        window = new byte[count];
      }
      windowStart = offset;
      windowEnd = Math.max(offset, Math.min(size, offset + Math.max(count, WINDOW_BYTES)));
      file.seek(offset);
      file.readFully(window, 0, (int) (windowEnd - windowStart));
    }
    return ByteBuffer.wrap(window, (int) (offset - windowStart), count).slice();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
