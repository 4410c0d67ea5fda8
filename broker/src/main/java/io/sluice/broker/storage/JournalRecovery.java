package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.MalformedBytes;
import java.io.IOException;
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
 * Reads one journal file back, and tells a torn write from damage.
 *
 * <p>A frame is begun only after the one before it is synced. So a bad frame with any later header
 * after it was once whole, and may have been confirmed: that is damage, and recovery stops. A bad
 * frame with nothing after it was cut short by the crash, and was never confirmed.
 */
final class JournalRecovery {
  private static final Logger LOG = LoggerFactory.getLogger(JournalRecovery.class);

  /** Where the next frame goes. */
  record End(Path file, FileHeader header, long offset, long nextSequence) {}

  private final Path file;
  private final JournalFileReader in;
  private final FileHeader header;
  private long offset = FileHeader.BYTES;
  private long nextSequence;

  private JournalRecovery(Path file, JournalFileReader in) throws IOException {
    this.file = file;
    this.in = in;
    this.header = FileHeader.decode(in.read(0, FileHeader.BYTES), file);
    this.nextSequence = header.firstSequence();
  }

  /** Gives every whole frame to the reader. Returns null if the directory has no journal yet. */
  static @Nullable End replay(Path directory, Consumer<ByteReader> reader) throws IOException {
    List<Path> files;
    try (Stream<Path> listing = Files.list(directory)) {
      files = listing.filter(JournalWriter::isJournalFile).sorted().toList();
    }
    End end = null;
    for (int i = 0; i < files.size(); i++) {
      try (JournalFileReader in = new JournalFileReader(files.get(i))) {
        JournalRecovery recovery = new JournalRecovery(files.get(i), in);
        recovery.requireFollows(end);
        end = recovery.replayFrames(reader);
        if (i == files.size() - 1) {
          recovery.checkTail();
        }
      }
    }
    return end;
  }

  private void requireFollows(@Nullable End previous) throws StorageException {
    long expected = previous == null ? JournalWriter.FIRST_SEQUENCE : previous.nextSequence();
    if (nextSequence != expected) {
      String problem =
          "frame %d should come next, but %s begins with frame %d"
              .formatted(expected, file.getFileName(), nextSequence);
      throw previous == null
          ? StorageException.damaged(file, 0, problem)
          : StorageException.damaged(previous.file(), previous.offset(), problem);
    }
  }

  private End replayFrames(Consumer<ByteReader> reader) throws IOException {
    for (ByteReader frame; (frame = wholeFrame()) != null; nextSequence++) {
      int size = frame.remaining();
      try {
        reader.accept(frame);
      } catch (MalformedBytes e) {
        throw StorageException.damaged(file, offset, String.valueOf(e.getMessage()));
      }
      offset += FrameHeader.BYTES + size;
    }
    return new End(file, header, offset, nextSequence);
  }

  /** Returns the header at the offset, if it is valid and in sequence. */
  private @Nullable FrameHeader nextHeader() throws IOException {
    FrameHeader next = FrameHeader.at(in.read(offset, FrameHeader.BYTES), 0, header.epoch());
    return next != null && next.sequence() == nextSequence ? next : null;
  }

  private @Nullable ByteReader wholeFrame() throws IOException {
    FrameHeader next = nextHeader();
    if (next == null || next.payloadBytes() <= 0) {
      return null;
    }
    ByteBuffer payload = in.read(offset + FrameHeader.BYTES, next.payloadBytes());
    int size = payload.remaining();
    boolean whole =
        size == next.payloadBytes()
            && next.payloadChecksum() == Checksums.of(payload.array(), payload.arrayOffset(), size);
    return whole ? new ByteReader(payload.array(), payload.arrayOffset(), size) : null;
  }

  /** Looks at what follows the last whole frame of the last file. */
  private void checkTail() throws IOException {
    FrameHeader mark = nextHeader();
    if (FrameHeader.continuedMark(nextSequence).equals(mark)) {
      throw StorageException.damaged(
          file, offset, "the file that goes on with frame " + nextSequence + " is missing");
    }
    boolean marked = FrameHeader.endMark(nextSequence).equals(mark);
    boolean torn = false;
    // The chunks overlap, so that a header on the boundary is whole in one of them.
    int step = JournalFileReader.WINDOW_BYTES - FrameHeader.BYTES;
    for (long at = marked ? offset + FrameHeader.BYTES : offset; at < in.size(); at += step) {
      ByteBuffer chunk = in.read(at, JournalFileReader.WINDOW_BYTES);
      for (int i = 0; i < chunk.limit(); i++) {
        torn |= chunk.get(i) != 0;
        if (isLaterHeader(chunk, i)) {
          throw StorageException.damaged(
              file,
              offset,
              "frame " + nextSequence + " had been synced, and now fails its checksum");
        }
      }
    }
    if (torn) {
      LOG.warn("Dropping an unfinished write at offset {} of {}", offset, file);
    }
  }

  private boolean isLaterHeader(ByteBuffer chunk, int index) {
    if (index > chunk.limit() - FrameHeader.BYTES) {
      return false;
    }
    long ahead = FrameHeader.sequenceAt(chunk, index) - nextSequence;
    return ahead > 0 && ahead < in.size() && FrameHeader.at(chunk, index, header.epoch()) != null;
  }
}
