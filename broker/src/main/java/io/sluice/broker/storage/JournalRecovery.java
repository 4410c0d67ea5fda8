package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.MalformedBytes;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the journal back, and tells a torn write from damage.
 *
 * <p>A frame is begun only after the one before it is synced. So a bad frame with any later header
 * after it was once whole, and may have been confirmed: that is damage, and recovery stops. A bad
 * frame with nothing after it was cut short by the crash, and was never confirmed.
 */
final class JournalRecovery {
  private static final Logger LOG = LoggerFactory.getLogger(JournalRecovery.class);

  /** Where the next frame goes. */
  record End(Path file, FileHeader header, int offset, long nextSequence) {}

  private final Consumer<ByteReader> reader;
  private ByteBuffer contents = ByteBuffer.allocate(0);
  private long nextSequence = JournalWriter.FIRST_SEQUENCE;

  private JournalRecovery(Consumer<ByteReader> reader) {
    this.reader = reader;
  }

  /** Gives every whole frame to the reader. Returns null if the directory has no journal yet. */
  static @Nullable End replay(Path directory, Consumer<ByteReader> reader) throws IOException {
    List<Path> files;
    try (Stream<Path> listing = Files.list(directory)) {
      files = listing.filter(JournalWriter::isJournalFile).sorted().toList();
    }
    JournalRecovery recovery = new JournalRecovery(reader);
    End end = null;
    for (Path file : files) {
      end = recovery.replayFile(file, end);
    }
    if (end != null) {
      recovery.reportTornWrite(end);
    }
    return end;
  }

  private End replayFile(Path file, @Nullable End previous) throws IOException {
    load(file);
    FileHeader header = FileHeader.decode(contents, file);
    if (header.firstSequence() != nextSequence) {
      String problem =
          "frame %d should come next, but %s begins with frame %d, so a file is missing or cut short"
              .formatted(nextSequence, file.getFileName(), header.firstSequence());
      throw previous == null
          ? StorageException.damaged(file, 0, problem)
          : StorageException.damaged(previous.file(), previous.offset(), problem);
    }
    int offset = FileHeader.BYTES;
    for (FrameHeader frame; (frame = wholeFrameAt(offset, header.epoch())) != null; ) {
      try {
        reader.accept(
            new ByteReader(contents.array(), offset + FrameHeader.BYTES, frame.payloadBytes()));
      } catch (MalformedBytes e) {
        throw StorageException.damaged(file, offset, String.valueOf(e.getMessage()));
      }
      offset += FrameHeader.BYTES + frame.payloadBytes();
      nextSequence++;
    }
    if (hasLaterHeader(offset, header.epoch())) {
      throw StorageException.damaged(
          file, offset, "frame " + nextSequence + " had been synced, and now fails its checksum");
    }
    return new End(file, header, offset, nextSequence);
  }

  private void load(Path file) throws IOException {
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      if (in.length() > JournalWriter.MAX_FILE_BYTES) {
        throw StorageException.damaged(file, 0, "it is larger than a journal file can be");
      }
      int size = (int) in.length();
      if (contents.capacity() < size) {
        contents = ByteBuffer.allocate(size);
      }
      in.readFully(contents.array(), 0, size);
      contents.clear().limit(size);
    }
  }

  private @Nullable FrameHeader wholeFrameAt(int offset, long epoch) {
    FrameHeader frame = FrameHeader.at(contents, offset, epoch);
    int payload = offset + FrameHeader.BYTES;
    boolean whole =
        frame != null
            && frame.sequence() == nextSequence
            && frame.payloadBytes() > 0
            && frame.payloadBytes() <= contents.limit() - payload
            && frame.payloadChecksum()
                == Checksums.of(contents.array(), payload, frame.payloadBytes());
    return whole ? frame : null;
  }

  private boolean hasLaterHeader(int from, long epoch) {
    for (int offset = from; offset <= contents.limit() - FrameHeader.BYTES; offset++) {
      long ahead = FrameHeader.sequenceAt(contents, offset) - nextSequence;
      if (ahead > 0
          && ahead < contents.limit()
          && FrameHeader.at(contents, offset, epoch) != null) {
        return true;
      }
    }
    return false;
  }

  private void reportTornWrite(End end) {
    FrameHeader last = FrameHeader.at(contents, end.offset(), end.header().epoch());
    int from = last != null && last.isEndMark() ? end.offset() + FrameHeader.BYTES : end.offset();
    for (int offset = from; offset < contents.limit(); offset++) {
      if (contents.get(offset) != 0) {
        LOG.warn("Dropping an unfinished write at offset {} of {}", end.offset(), end.file());
        return;
      }
    }
  }
}
