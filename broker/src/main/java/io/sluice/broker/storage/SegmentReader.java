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
    read(body.storedPlace(), image);
  }

  void read(BlockPlace place, byte[] image) throws IOException {
    Path path = Segment.pathOf(place.segmentId(), directory);
    ByteBuffer buffer =
        Objects.requireNonNullElseGet(buffers.poll(), () -> DiskFile.newBuffer(bufferBytes));
    ByteBuffer header = ByteBuffer.allocate(FrameHeader.BYTES);
    ByteBuffer payload = ByteBuffer.wrap(image, 0, place.imageBytes());
    long end = (long) place.offset() + FrameHeader.BYTES + place.imageBytes();
    try (DiskFile file = new DiskFile(path, direct, READ)) {
      for (long at = DiskFile.roundDown(place.offset()); at < end; at += buffer.capacity()) {
        int needed = (int) Math.min(buffer.capacity(), end - at);
        file.read(buffer.clear().limit((int) DiskFile.roundUp(needed)), at, needed);
        buffer.limit(needed).position((int) Math.max(0, place.offset() - at));
        while (header.hasRemaining()) {
          header.put(buffer.get());
        }
        payload.put(buffer);
      }
    } catch (IOException e) {
      throw StorageException.damaged(path, place.offset(), "it cannot be read (" + e + ")");
    } finally {
      buffers.add(buffer);
    }
    FrameHeader found = FrameHeader.at(header, 0, place.segmentId());
    if (found == null
        || found.number() != place.offset()
        || !found.describes(new ByteReader(image, 0, place.imageBytes()))) {
      throw StorageException.damaged(path, place.offset(), "a block fails its checksum");
    }
  }
}
