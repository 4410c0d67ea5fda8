package io.sluice.broker.storage;

import static java.nio.file.StandardOpenOption.READ;

import com.sun.nio.file.ExtendedOpenOption;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * An open file. One that goes past the page cache takes only whole pages, in buffers from {@link
 * #newBuffer}.
 */
final class DiskFile implements Closeable {
  static final int PAGE_BYTES = 4096;
  private static final byte[] PADDING = new byte[PAGE_BYTES];

  /** The JDK copies a heap buffer into a native one of its size, and keeps that. */
  private static final int HEAP_STEP_BYTES = 256 << 10;

  private final Path path;
  private final FileChannel channel;

  DiskFile(Path path, boolean direct, OpenOption... options) throws IOException {
    Set<OpenOption> all = new HashSet<>(List.of(options));
    if (direct) {
      all.add(ExtendedOpenOption.DIRECT);
    }
    this.path = path;
    this.channel = FileChannel.open(path, all);
  }

  /** Returns zeros, in whole pages, at an address that the disk can read from. */
  static ByteBuffer newBuffer(long bytes) {
    int size = Math.toIntExact(roundUp(Math.max(bytes, 2 * PAGE_BYTES)));
    return ByteBuffer.allocateDirect(size + PAGE_BYTES).alignedSlice(PAGE_BYTES).slice(0, size);
  }

  static long roundUp(long offset) {
    return roundDown(offset + PAGE_BYTES - 1);
  }

  static long roundDown(long offset) {
    return offset - offset % PAGE_BYTES;
  }

  /** Makes the names in a directory durable. */
  static void syncDirectory(Path directory) throws IOException {
    try (DiskFile file = new DiskFile(directory, false, READ)) {
      file.sync(true);
    } catch (SyncFailure e) {
      throw e;
    } catch (IOException e) {
      throw new SyncFailure(directory, e);
    }
  }

  long size() throws IOException {
    return channel.size();
  }

  /** Fills the buffer, or at least the first {@code needed} bytes of it. */
  void read(ByteBuffer into, long offset, int needed) throws IOException {
    for (int done = 0; done < needed; ) {
      int count = channel.read(step(into, done), offset + done);
      if (count <= 0) {
        throw new EOFException("the file ends at offset " + size());
      }
      done += count;
    }
  }

  void write(ByteBuffer bytes, long offset) throws IOException {
    try {
      for (int done = 0; done < bytes.remaining(); ) {
        done += channel.write(step(bytes, done), offset + done);
      }
    } catch (IOException e) {
      // After a short direct write, the error speaks of alignment and not of the lack of room.
      throw new IOException("Cannot write %s at offset %d: %s".formatted(path, offset, e), e);
    }
  }

  /** Writes what has been put in the buffer, and zeros to the end of a page. */
  void writePages(ByteBuffer buffer, long offset) throws IOException {
    int padding = Math.floorMod(-buffer.position(), PAGE_BYTES);
    buffer.put(buffer.position(), PADDING, 0, padding);
    write(buffer.slice(0, buffer.position() + padding), offset);
  }

  void truncate(long size) throws IOException {
    channel.truncate(size);
  }

  /** Makes the contents and the size durable. */
  void sync() throws SyncFailure {
    sync(false);
  }

  private void sync(boolean metadata) throws SyncFailure {
    try {
      channel.force(metadata);
    } catch (IOException e) {
      throw new SyncFailure(path, e);
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private static ByteBuffer step(ByteBuffer buffer, int done) {
    int left = buffer.remaining() - done;
    return buffer.slice(
        buffer.position() + done, buffer.isDirect() ? left : Math.min(left, HEAP_STEP_BYTES));
  }
}
