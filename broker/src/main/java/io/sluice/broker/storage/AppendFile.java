package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Appends to a file in whole pages. The last, partial page stays in the buffer, and goes out again
 * with what follows it.
 */
final class AppendFile {
  private final DiskFile file;
  private final ByteBuffer buffer;

  /** Where in the file the buffer's first byte belongs. */
  private long bufferOffset;

  /**
   * Goes on at an offset.
   *
   * @param buffer from {@link DiskFile#newBuffer}. Nothing else may use it meanwhile
   */
  AppendFile(DiskFile file, long offset, ByteBuffer buffer) throws IOException {
    this.file = file;
    this.buffer = buffer;
    this.bufferOffset = DiskFile.roundDown(offset);
    int kept = (int) (offset - bufferOffset);
    file.read(buffer.clear().slice(0, DiskFile.PAGE_BYTES), bufferOffset, kept);
    buffer.position(kept);
  }

  /** Returns the offset of the next byte. */
  long end() {
    return bufferOffset + buffer.position();
  }

  void append(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      int count = Math.min(bytes.remaining(), buffer.remaining());
      buffer.put(bytes.slice(bytes.position(), count));
      bytes.position(bytes.position() + count);
      if (!buffer.hasRemaining()) {
        flush();
      }
    }
  }

  /** Appends a frame that holds these bytes. */
  void append(FrameHeader header, long epoch, ByteReader payload) throws IOException {
    append(header.encode(epoch));
    append(ByteBuffer.wrap(payload.array(), payload.position(), payload.remaining()));
  }

  /** Writes all that has been appended. */
  void flush() throws IOException {
    int length = buffer.position();
    file.writePages(buffer, bufferOffset);
    int whole = (int) DiskFile.roundDown(length);
    buffer.put(0, buffer, whole, length - whole).position(length - whole);
    bufferOffset += whole;
  }

  /** Writes a few bytes after the end, for the next append to replace. Call it after a flush. */
  void writeProvisionally(ByteBuffer bytes) throws IOException {
    int length = buffer.position();
    try {
      file.writePages(buffer.put(bytes), bufferOffset);
    } finally {
      buffer.position(length);
    }
  }
}
