package io.sluice.broker.storage;

import static java.nio.file.StandardOpenOption.READ;

import io.sluice.broker.bytes.ByteReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Reads one block from its segment, and checks it. Any thread may use this. */
final class SegmentReader {
  private final Path directory;
  private final boolean direct;
  private final int bufferBytes;
  private final Queue<ByteBuffer> buffers = new ConcurrentLinkedQueue<>();

  SegmentReader(Path directory, boolean direct, int blockBytes) {
    this.directory = directory;
    this.direct = direct;
    this.bufferBytes = blockBytes + 2 * DiskFile.PAGE_BYTES;
  }

  /** Fills the array with a written body's image. */
  void read(CachedBody body, byte[] image) throws IOException {
    Path path = body.segment().pathIn(directory);
    ByteBuffer buffer =
        Objects.requireNonNullElseGet(buffers.poll(), () -> DiskFile.newBuffer(bufferBytes));
    ByteBuffer header = ByteBuffer.allocate(FrameHeader.BYTES);
    ByteBuffer payload = ByteBuffer.wrap(image, 0, body.imageBytes());
    long end = (long) body.offset + FrameHeader.BYTES + body.imageBytes();
    try (DiskFile file = new DiskFile(path, direct, READ)) {
      for (long at = DiskFile.roundDown(body.offset); at < end; at += buffer.capacity()) {
        int needed = (int) Math.min(buffer.capacity(), end - at);
        file.read(buffer.clear().limit((int) DiskFile.roundUp(needed)), at, needed);
        buffer.limit(needed).position((int) Math.max(0, body.offset - at));
        while (header.hasRemaining()) {
          header.put(buffer.get());
        }
        payload.put(buffer);
      }
    } catch (IOException e) {
      throw StorageException.damaged(path, body.offset, "it cannot be read (" + e + ")");
    } finally {
      buffers.add(buffer);
    }
    FrameHeader found = FrameHeader.at(header, 0, body.segment().id);
    if (found == null
        || found.number() != body.offset
        || !found.describes(new ByteReader(image, 0, body.imageBytes()))) {
      throw StorageException.damaged(path, body.offset, "a block fails its checksum");
    }
  }
}
