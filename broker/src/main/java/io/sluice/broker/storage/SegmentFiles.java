package io.sluice.broker.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sluice.broker.bytes.ByteReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes segments, on the segment thread. Each method may be repeated after a failed write. */
final class SegmentFiles implements Closeable {
  private final Disk disk;
  private final ByteBuffer buffer;

  /** A file stays open until its sync, so that the sync hears of any write that failed. */
  private final Map<Segment, DiskFile> open = new HashMap<>();

  SegmentFiles(Disk disk, int bufferBytes) {
    this.disk = disk;
    this.buffer = DiskFile.newBuffer(bufferBytes);
  }

  /** Writes bodies that follow each other, from the start of a page. */
  void write(Segment segment, List<CachedBody> bodies) throws IOException {
    AppendFile out = new AppendFile(fileOf(segment), bodies.get(0).offset, buffer);
    for (CachedBody body : bodies) {
      ByteReader image = body.residentImage();
      out.append(FrameHeader.of(0, body.offset, image), segment.id, image);
    }
    out.flush();
  }

  /** Makes the file and its name durable. */
  void finish(Segment segment) throws IOException {
    try (DiskFile file = open.remove(segment)) {
      if (file != null) {
        file.sync();
        DiskFile.syncDirectory(disk.directory.segments());
      }
    }
  }

  @Override
  public void close() throws IOException {
    for (DiskFile file : open.values()) {
      file.close();
    }
  }

  private DiskFile fileOf(Segment segment) throws IOException {
    DiskFile file = open.get(segment);
    if (file == null) {
      file = new DiskFile(segment.pathIn(disk.directory.segments()), disk.direct, CREATE, WRITE);
      try {
        FileHeader header = new FileHeader(FileHeader.Kind.SEGMENT, segment.id, 0);
        file.writePages(buffer.clear().put(header.encode()), 0);
      } catch (IOException e) {
        file.close();
        throw e;
      }
      open.put(segment, file);
    }
    return file;
  }
}
