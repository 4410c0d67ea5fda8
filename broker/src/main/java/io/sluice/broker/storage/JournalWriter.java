package io.sluice.broker.storage;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sluice.broker.bytes.ByteReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Locale;
import java.util.regex.Pattern;

/** Writes frames at the end of the journal, and syncs each. One thread uses it at a time. */
final class JournalWriter implements Closeable {
  static final long FIRST_SEQUENCE = 1;

  private static final Pattern FILE_NAME = Pattern.compile("[0-9]{20}\\.journal");
  private static final int CHUNK_BYTES = 256 << 10;

  /**
   * A sync that grows the file must also commit its new size, which doubles the cost of a small
   * one. So a small frame that grows the file writes this many zeros for the next ones to replace.
   */
  private static final int ZEROS_AHEAD_BYTES = 256 << 10;

  private static final int SMALL_FRAME_BYTES = 16 << 10;

  private final Path directory;
  private final long fullFileBytes;
  private final ByteBuffer chunk = ByteBuffer.allocateDirect(CHUNK_BYTES);
  private final ByteBuffer zeros = ByteBuffer.allocateDirect(ZEROS_AHEAD_BYTES);
  private FileChannel file;
  private long epoch;
  private long offset;
  private long fileBytes;
  private long nextSequence;

  /** Goes on where recovery ended, dropping whatever a crash left after that. */
  JournalWriter(Path directory, JournalRecovery.End end, long fullFileBytes) throws IOException {
    this.directory = directory;
    this.fullFileBytes = fullFileBytes;
    this.file = FileChannel.open(end.file(), WRITE);
    moveTo(end);
    file.truncate(offset);
    // After kill -9 the last frame, or the file's name, may have been read from the cache alone.
    file.force(true);
    DataDirectory.sync(directory);
    markEnd();
  }

  static boolean isJournalFile(Path file) {
    return FILE_NAME.matcher(String.valueOf(file.getFileName())).matches();
  }

  /** Creates an empty journal file, which a crash leaves either whole or absent. */
  static JournalRecovery.End createFile(Path directory, long firstSequence) throws IOException {
    FileHeader header = new FileHeader(new SecureRandom().nextLong(), firstSequence);
    Path draft = directory.resolve("next.tmp");
    try (FileChannel channel = FileChannel.open(draft, CREATE, TRUNCATE_EXISTING, WRITE)) {
      writeFully(channel, header.encode(), 0);
      channel.force(true);
    }
    Path path = directory.resolve(String.format(Locale.ROOT, "%020d.journal", firstSequence));
    Files.move(draft, path, ATOMIC_MOVE);
    DataDirectory.sync(directory);
    return new JournalRecovery.End(path, header, FileHeader.BYTES, firstSequence);
  }

  /** Returns once the frame is on disk. */
  void write(ByteReader frame) throws IOException {
    if (offset >= fullFileBytes) {
      JournalRecovery.End start = createFile(directory, nextSequence);
      mark(FrameHeader.continuedMark(nextSequence));
      close();
      file = FileChannel.open(start.file(), WRITE);
      moveTo(start);
    }
    byte[] bytes = frame.array();
    int from = frame.position();
    int end = from + frame.remaining();
    new FrameHeader(nextSequence++, end - from, Checksums.of(bytes, from, end - from))
        .writeTo(chunk.clear(), epoch);
    while (from < end) {
      int count = Math.min(end - from, chunk.remaining());
      offset += writeFully(file, chunk.put(bytes, from, count).flip(), offset);
      chunk.clear();
      from += count;
    }
    if (offset + FrameHeader.BYTES > fileBytes && frame.remaining() < SMALL_FRAME_BYTES) {
      fileBytes = offset + writeFully(file, zeros.clear(), offset);
    }
    file.force(false);
    markEnd();
  }

  private void moveTo(JournalRecovery.End end) {
    epoch = end.header().epoch();
    offset = end.offset();
    fileBytes = offset;
    nextSequence = end.nextSequence();
  }

  /** The mark needs no sync: without it, recovery only cannot vouch for the last frame. */
  private void markEnd() throws IOException {
    mark(FrameHeader.endMark(nextSequence));
  }

  private void mark(FrameHeader mark) throws IOException {
    mark.writeTo(chunk.clear(), epoch);
    writeFully(file, chunk.flip(), offset);
  }

  private static int writeFully(FileChannel channel, ByteBuffer bytes, long at) throws IOException {
    int written = 0;
    while (bytes.hasRemaining()) {
      written += channel.write(bytes, at + written);
    }
    return written;
  }

  @Override
  public void close() throws IOException {
    try (FileChannel closing = file) {
      closing.force(false);
    }
  }
}
