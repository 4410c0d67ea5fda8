package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.MalformedBytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the journal back, and tells a torn write from damage.
 *
 * <p>Each header says which frames before it had been synced. A bad frame that a later header
 * vouches for was once whole, and may have been confirmed: that is damage, and recovery stops. Any
 * other was cut short by the crash.
 */
final class JournalRecovery {
  private static final Logger LOG = LoggerFactory.getLogger(JournalRecovery.class);

  /**
   * Where the next frame goes.
   *
   * @param unvouchedOffset where the frames begin that are not known to have been synced
   */
  record End(Path file, FileHeader header, long unvouchedOffset, long offset, long nextSequence) {}

  /** Takes each frame, which lasts until it returns. */
  @FunctionalInterface
  interface FrameReader {
    void read(ByteReader frame) throws IOException;
  }

  private final Path file;
  private final FileWindow in;
  private final FileHeader header;
  private final ArrayDeque<Long> unvouchedOffsets = new ArrayDeque<>();
  private long offset = FileHeader.BYTES;
  private long nextSequence;

  private JournalRecovery(Path file, FileWindow in, FileHeader header) {
    this.file = file;
    this.in = in;
    this.header = header;
    this.nextSequence = header.firstSequence();
  }

  /** Gives the reader every whole frame from a number on. Returns null if there is no such file. */
  static @Nullable End replay(Path directory, long firstSequence, FrameReader reader)
      throws IOException {
    List<Path> files = List.copyOf(JournalFiles.list(directory).tailMap(firstSequence).values());
    End end = null;
    for (int i = 0; i < files.size(); i++) {
      try (FileWindow in = new FileWindow(files.get(i))) {
        FileHeader header = FileHeader.read(in, FileHeader.Kind.JOURNAL, files.get(i));
        JournalRecovery recovery = new JournalRecovery(files.get(i), in, header);
        recovery.requireFollows(end, firstSequence);
        end = recovery.replayFrames(reader);
        if (i == files.size() - 1 && recovery.checkTail()) {
          LOG.warn("Dropping an unfinished write at offset {} of {}", end.offset(), end.file());
        }
      }
    }
    return end;
  }

  /** Refuses a journal of a newer format, so that nothing is changed for its sake. */
  static void checkHeaders(Path directory, long firstSequence) throws IOException {
    for (Path file : JournalFiles.list(directory).tailMap(firstSequence).values()) {
      FileHeader.check(file, FileHeader.Kind.JOURNAL);
    }
  }

  /** Replays the rest of one file, so that a check can go on after damage. */
  static End resume(FileWindow in, End from, boolean isLastFile, FrameReader reader)
      throws IOException {
    JournalRecovery recovery = new JournalRecovery(from.file(), in, from.header());
    recovery.offset = from.offset();
    recovery.nextSequence = from.nextSequence();
    End end = recovery.replayFrames(reader);
    if (isLastFile) {
      recovery.checkTail();
    }
    return end;
  }

  private void requireFollows(@Nullable End previous, long firstSequence) throws StorageException {
    long expected = previous == null ? firstSequence : previous.nextSequence();
    if (nextSequence != expected) {
      String problem =
          "frame %d should come next, but %s begins with frame %d"
              .formatted(expected, file.getFileName(), nextSequence);
      throw previous == null
          ? StorageException.damaged(file, 0, problem + ". A checkpoint or journal file is missing")
          : StorageException.damaged(previous.file(), previous.offset(), problem);
    }
  }

  private End replayFrames(FrameReader reader) throws IOException {
    for (FrameHeader next; (next = nextHeader()) != null; nextSequence++) {
      while (unvouchedOffsets.size() > Math.max(0, next.unsynced())) {
        unvouchedOffsets.removeFirst();
      }
      ByteReader frame = in.payload(offset, next);
      if (frame == null) {
        break;
      }
      try {
        reader.read(frame);
      } catch (MalformedBytes e) {
        throw StorageException.damaged(file, offset, String.valueOf(e.getMessage()));
      }
      unvouchedOffsets.addLast(offset);
      offset += FrameHeader.BYTES + next.payloadBytes();
    }
    long unvouched = unvouchedOffsets.isEmpty() ? offset : unvouchedOffsets.getFirst();
    return new End(file, header, unvouched, offset, nextSequence);
  }

  private @Nullable FrameHeader nextHeader() throws IOException {
    return in.header(offset, header.epoch(), nextSequence);
  }

  /** Looks at what follows the last whole frame of the last file, and tells if it is torn. */
  private boolean checkTail() throws IOException {
    FrameHeader next = nextHeader();
    if (FrameHeader.continuedMark(nextSequence).equals(next)) {
      throw StorageException.damaged(
          file, offset, "the file that goes on with frame " + nextSequence + " is missing");
    }
    if (isNextFrameVouchedFor()) {
      throw StorageException.damaged(
          file, offset, "frame " + nextSequence + " had been synced, and now fails its checksum");
    }
    return next != null && next.payloadBytes() > 0;
  }

  private boolean isNextFrameVouchedFor() throws IOException {
    for (long from = offset; ; ) {
      DamagedFiles.Found later = DamagedFiles.nextFrame(in, header.epoch(), from, nextSequence + 1);
      if (later == null) {
        return false;
      }
      if (later.numberFrom(nextSequence) - later.header().unsynced() > nextSequence) {
        return true;
      }
      from = later.offset() + 1;
    }
  }
}
