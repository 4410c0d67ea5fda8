package io.sluice.broker.storage;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.sun.nio.file.ExtendedOpenOption;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Appends to a file in whole blocks, past the page cache where the file system allows. What is
 * synced at once and read only after a restart gains nothing from the cache, and filling it costs
 * more than the disk does.
 *
 * <p>The last, partial block stays in the buffer, and goes out again with what follows it.
 */
final class BlockFile implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(BlockFile.class);

  private static final int BLOCK_BYTES = 4096;
  private static final byte[] PADDING = new byte[BLOCK_BYTES];

  private final Path path;
  private FileChannel channel;
  private final ByteBuffer buffer;

  /** Where in the file the buffer's first byte belongs. */
  private long bufferOffset;

  private long size;

  /**
   * Goes on at an offset, and drops whatever follows that.
   *
   * @param buffer from {@link #newBuffer}. It is this file's until that is closed
   */
  BlockFile(Path path, long offset, ByteBuffer buffer) throws IOException {
    this.path = path;
    this.buffer = buffer;
    this.bufferOffset = offset - offset % BLOCK_BYTES;
    this.size = offset;
    try (FileChannel cached = FileChannel.open(path, READ, WRITE)) {
      buffer.clear().limit((int) (offset - bufferOffset));
      while (buffer.hasRemaining()) {
        if (cached.read(buffer, bufferOffset + buffer.position()) < 0) {
          throw new EOFException(path + " ends before offset " + offset);
        }
      }
      buffer.limit(buffer.capacity());
      cached.truncate(offset).force(true);
    }
    this.channel = FileChannel.open(path, WRITE);
    goDirect();
  }

  /** Returns zeros, at an address that the disk can read from. The size must be whole blocks. */
  static ByteBuffer newBuffer(int bytes) {
    return ByteBuffer.allocateDirect(bytes + BLOCK_BYTES).alignedSlice(BLOCK_BYTES).slice(0, bytes);
  }

  /** Some file systems refuse at the opening and some at the first write, so this tries both. */
  private void goDirect() throws IOException {
    FileChannel cached = channel;
    try {
      if (BLOCK_BYTES % Files.getFileStore(path).getBlockSize() == 0) {
        channel = FileChannel.open(path, WRITE, ExtendedOpenOption.DIRECT);
        writeProvisionally(ByteBuffer.allocate(1));
        cached.close();
      }
    } catch (IOException | UnsupportedOperationException refused) {
      // The same writes are as safe through the cache, and any other fault shows again there.
      LOG.info("Writing {} through the page cache: {}", path, refused.getMessage());
      if (channel != cached) {
        channel.close();
        channel = cached;
      }
    }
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

  /** Writes all that has been appended. */
  void flush() throws IOException {
    int length = buffer.position();
    writeBuffer();
    int whole = length - length % BLOCK_BYTES;
    buffer.put(0, buffer, whole, length - whole).position(length - whole);
    bufferOffset += whole;
  }

  /** Writes a few bytes after the end, for the next append to replace. Call it after a flush. */
  void writeProvisionally(ByteBuffer bytes) throws IOException {
    int length = buffer.position();
    try {
      buffer.put(bytes);
      writeBuffer();
    } finally {
      buffer.position(length);
    }
  }

  /** Adds zeros to the file, unless it already reaches a block past the end. */
  void keepAhead(ByteBuffer zeros) throws IOException {
    if (size < end() + BLOCK_BYTES) {
      write(zeros.duplicate(), size);
    }
  }

  void sync() throws IOException {
    channel.force(false);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private void writeBuffer() throws IOException {
    int padding = Math.floorMod(-buffer.position(), BLOCK_BYTES);
    buffer.put(buffer.position(), PADDING, 0, padding);
    write(buffer.slice(0, buffer.position() + padding), bufferOffset);
  }

  private void write(ByteBuffer blocks, long offset) throws IOException {
    try {
      while (blocks.hasRemaining()) {
        channel.write(blocks, offset + blocks.position());
      }
    } catch (IOException e) {
      // After a short direct write, the error speaks of alignment and not of the lack of room.
      throw new IOException(
          "Cannot write %s at offset %d. Is the disk full, or the file at a size limit? %s"
              .formatted(path, offset, e),
          e);
    }
    size = Math.max(size, offset + blocks.limit());
  }
}
