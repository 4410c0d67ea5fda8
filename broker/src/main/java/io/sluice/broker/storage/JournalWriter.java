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

/** Writes frames at the end of the journal, and syncs each. */
final class JournalWriter implements Closeable {
  static final long FIRST_SEQUENCE = 1;

  private static final Pattern FILE_NAME = Pattern.compile("[0-9]{20}\\.journal");
  private static final int BUFFER_BYTES = 1 << 20;

  /**
   * A sync that grows the file must also commit its new size, which doubles the cost of a small
   * one. So a small frame that grows the file writes this many zeros for the next ones to replace.
   */
  private static final int ZEROS_AHEAD_BYTES = 1 << 20;

  private static final int SMALL_FRAME_BYTES = 64 << 10;

  private final Path directory;
  private final long fullFileBytes;
  private final ByteBuffer buffer = BlockFile.newBuffer(BUFFER_BYTES);
  private final ByteBuffer zeros = BlockFile.newBuffer(ZEROS_AHEAD_BYTES);
  private final ByteBuffer header = ByteBuffer.allocate(FrameHeader.BYTES);
  private BlockFile file;
  private long epoch;
  private long nextSequence;

  /** Whether the last frame is synced, and nothing after it says so yet. */
  private boolean unmarked = true;

  /** Goes on where recovery ended, dropping whatever a crash left after that. */
  JournalWriter(Path directory, JournalRecovery.End end, long fullFileBytes) throws IOException {
    this.directory = directory;
    this.fullFileBytes = fullFileBytes;
    // After a crash the last frame, or the file's name, may be unsynced. Opening syncs the one.
    this.file = open(end);
    DataDirectory.sync(directory);
    markEnd();
  }

  static boolean isJournalFile(Path file) {
    return FILE_NAME.matcher(String.valueOf(file.getFileName())).matches();
  }

  /** Creates an empty journal file, which a crash leaves either whole or absent. */
  static JournalRecovery.End createFile(Path directory, long firstSequence) throws IOException {
    FileHeader first = new FileHeader(new SecureRandom().nextLong(), firstSequence);
    Path draft = directory.resolve("next.tmp");
    try (FileChannel channel = FileChannel.open(draft, CREATE, TRUNCATE_EXISTING, WRITE)) {
      for (ByteBuffer bytes = first.encode(); bytes.hasRemaining(); ) {
        channel.write(bytes);
      }
      channel.force(true);
    }
    Path path = directory.resolve(String.format(Locale.ROOT, "%020d.journal", firstSequence));
    Files.move(draft, path, ATOMIC_MOVE);
    DataDirectory.sync(directory);
    return new JournalRecovery.End(path, first, FileHeader.BYTES, firstSequence);
  }

  /** Returns once the frame is on disk. */
  synchronized void write(ByteReader frame) throws IOException {
    unmarked = false;
    if (file.end() >= fullFileBytes) {
      JournalRecovery.End start = createFile(directory, nextSequence);
      file.writeProvisionally(encode(FrameHeader.continuedMark(nextSequence)));
      close();
      file = open(start);
    }
    int size = frame.remaining();
    int checksum = Checksums.of(frame.array(), frame.position(), size);
    file.append(encode(new FrameHeader(nextSequence++, size, checksum)));
    file.append(ByteBuffer.wrap(frame.array(), frame.position(), size));
    file.flush();
    if (size < SMALL_FRAME_BYTES) {
      file.keepAhead(zeros);
    }
    file.sync();
    unmarked = true;
  }

  /**
   * Vouches for the last frame, as the next one would. The mark needs no sync: without it, recovery
   * only cannot tell damage to that frame from a torn write.
   */
  synchronized void markEnd() throws IOException {
    if (unmarked) {
      unmarked = false;
      file.writeProvisionally(encode(FrameHeader.endMark(nextSequence)));
    }
  }

  @Override
  public synchronized void close() throws IOException {
    try (BlockFile closing = file) {
      markEnd();
      closing.sync();
    }
  }

  private BlockFile open(JournalRecovery.End end) throws IOException {
    epoch = end.header().epoch();
    nextSequence = end.nextSequence();
    return new BlockFile(end.file(), end.offset(), buffer);
  }

  private ByteBuffer encode(FrameHeader frame) {
    frame.writeTo(header.clear(), epoch);
    return header.flip();
  }
}
