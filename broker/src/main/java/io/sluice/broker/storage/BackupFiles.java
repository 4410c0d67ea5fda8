package io.sluice.broker.storage;

import io.sluice.broker.engine.Backup;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the files of one backup in turn, off the loop. One thread uses it at a time. */
final class BackupFiles implements Closeable {
  private record Part(Path path, long bytes) {}

  private final Disk disk;
  private final ByteBuffer buffer;
  private final ArrayDeque<Part> parts = new ArrayDeque<>();
  private @Nullable FileHeader journal;
  private @Nullable DiskFile file;
  private long offset;
  private long totalBytes = FileHeader.BYTES;

  BackupFiles(Disk disk, ByteBuffer buffer) {
    this.disk = disk;
    this.buffer = buffer;
  }

  /** Opens the checkpoint, which can then be read even if another takes its name. */
  void open(List<Segment> segments, FileHeader emptyJournal) throws IOException {
    journal = emptyJournal;
    add(disk.directory.checkpoint());
    file = new DiskFile(disk.directory.checkpoint(), disk.direct, StandardOpenOption.READ);
    for (Segment segment : segments) {
      add(segment.pathIn(disk.directory.segments()));
    }
  }

  private void add(Path path) throws IOException {
    Part part = new Part(path, Files.size(path));
    parts.add(part);
    totalBytes += part.bytes();
  }

  Backup.Chunk next() throws IOException {
    Part part = parts.peek();
    if (part == null) {
      FileHeader header = Objects.requireNonNull(journal);
      Path path = disk.directory.journal().resolve(JournalFiles.nameOf(header.firstSequence()));
      return new Backup.Chunk(nameOf(path), header.encode(), totalBytes, true);
    }
    if (file == null) {
      file = new DiskFile(part.path(), disk.direct, StandardOpenOption.READ);
    }
    byte[] bytes = new byte[(int) Math.min(buffer.capacity(), part.bytes() - offset)];
    file.read(buffer.clear().limit((int) DiskFile.roundUp(bytes.length)), offset, bytes.length);
    buffer.get(0, bytes);
    offset += bytes.length;
    if (offset == part.bytes()) {
      close();
      parts.remove();
      offset = 0;
    }
    return new Backup.Chunk(nameOf(part.path()), ByteBuffer.wrap(bytes), totalBytes, false);
  }

  private String nameOf(Path path) {
    return disk.directory.root().relativize(path).toString();
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
      file = null;
    }
  }
}
