package io.sluice.broker.storage;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.ItemSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes one checkpoint's file, on the checkpoint thread. */
final class CheckpointFile implements ItemSink {
  /** The first byte of a frame says whether a record begins there, for a salvage to go on from. */
  static final int BEGINS_RECORD = 1;

  static final int CONTINUES_RECORD = 0;

  /** The first byte of each record. */
  static final int END = 0;

  static final int STREAM = 1;
  static final int PRODUCER = 2;
  static final int LAYOUT = 3;
  static final int USER = 4;

  private final Disk disk;
  private final FileHeader header;
  private final int frameBytes;
  private final ByteWriter frame = new ByteWriter(0);
  private @Nullable DiskFile file;
  private long offset = FileHeader.BYTES;
  private long nextNumber = 1;
  private boolean noRoom;

  CheckpointFile(Disk disk, FileHeader header, int frameBytes) {
    this.disk = disk;
    this.header = header;
    this.frameBytes = frameBytes;
    frame.writeByte(BEGINS_RECORD);
  }

  /** Adds the parts, and tells whether there has been room for everything so far. */
  boolean write(List<Capture.Part> parts) throws IOException {
    try {
      for (Capture.Part part : parts) {
        if (part.beginsRecord() && (frame.array()[0] != BEGINS_RECORD || isFrameFull())) {
          flush(BEGINS_RECORD);
        }
        part.writer().accept(this);
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    return !noRoom;
  }

  @Override
  public ByteWriter next() {
    try {
      if (isFrameFull()) {
        flush(CONTINUES_RECORD);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return frame;
  }

  @Override
  public void later(Consumer<ItemSink> writer) {
    writer.accept(this);
  }

  /** Puts the file in the last checkpoint's place, durably. Returns its size, or 0 for no room. */
  long publish() throws IOException {
    next().writeByte(END);
    flush(BEGINS_RECORD);
    write(FrameHeader.endMark(0, nextNumber).encode(header.epoch()));
    if (noRoom) {
      return 0;
    }
    Objects.requireNonNull(file).sync();
    close();
    DataDirectory directory = disk.directory;
    if (!disk.tryWrite(
        () -> Files.move(directory.checkpointDraft(), directory.checkpoint(), ATOMIC_MOVE))) {
      return 0;
    }
    DiskFile.syncDirectory(directory.root());
    return offset;
  }

  void discard() throws IOException {
    close();
    Files.deleteIfExists(disk.directory.checkpointDraft());
  }

  private void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }

  private boolean isFrameFull() {
    return frame.length() > frameBytes;
  }

  private void flush(int nextKind) throws IOException {
    if (frame.length() > 1) {
      write(FrameHeader.of(0, nextNumber++, frame.reader()).encode(header.epoch()));
      write(ByteBuffer.wrap(frame.array(), 0, frame.length()));
    }
    frame.truncate(0);
    frame.writeByte(nextKind);
  }

  private void write(ByteBuffer bytes) throws IOException {
    noRoom = noRoom || !disk.tryWrite(() -> opened().write(bytes, offset));
    offset += bytes.remaining();
  }

  private DiskFile opened() throws IOException {
    if (file == null) {
      file =
          new DiskFile(disk.directory.checkpointDraft(), false, CREATE, TRUNCATE_EXISTING, WRITE);
    }
    if (offset == FileHeader.BYTES) {
      file.write(header.encode(), 0);
    }
    return file;
  }
}
