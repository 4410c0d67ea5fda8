package io.sluice.broker.storage;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sluice.broker.bytes.ByteReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/** Writes blocks to new segments, one after another, for work that has no loop. */
final class SegmentSpool implements Closeable {
  private final Path directory;
  private final StorageLimits limits;
  private final ByteBuffer buffer;
  private final SegmentReader reader;
  private final SecureRandom ids = new SecureRandom();
  private @Nullable Open open;

  private record Open(long id, DiskFile file, AppendFile out) {}

  SegmentSpool(Path directory, StorageLimits limits) {
    this.directory = directory;
    this.limits = limits;
    this.buffer = DiskFile.newBuffer(limits.batchBytes());
    this.reader = new SegmentReader(directory, false, limits.blockBytes());
  }

  BlockPlace write(ByteReader image, int sealedBytes) throws IOException {
    Open segment = open != null ? open : begin();
    int offset = Math.toIntExact(segment.out().end());
    segment.out().append(FrameHeader.of(0, offset, image), segment.id(), image);
    if (segment.out().end() >= limits.segmentBytes()) {
      finishSegment();
    }
    return new BlockPlace(segment.id(), offset, image.remaining(), sealedBytes);
  }

  void read(BlockPlace place, byte[] image) throws IOException {
    if (open != null) {
      open.out().flush();
    }
    reader.read(place, image);
  }

  private Open begin() throws IOException {
    long id = ids.nextLong();
    DiskFile file = new DiskFile(Segment.pathOf(id, directory), false, CREATE_NEW, WRITE);
    open = new Open(id, file, new AppendFile(file, DiskFile.PAGE_BYTES, buffer));
    file.write(new FileHeader(FileHeader.Kind.SEGMENT, id, 0).encode(), 0);
    return open;
  }

  /** Makes all that has been written durable, but for the files' names. */
  void finishSegment() throws IOException {
    if (open != null) {
      open.out().flush();
      open.file().sync();
      close();
    }
  }

  @Override
  public void close() throws IOException {
    if (open != null) {
      open.file().close();
      open = null;
    }
  }
}
