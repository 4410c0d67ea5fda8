package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.engine.OfflineState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/** Replays the journal as recovery does, but goes on with the next valid frame after damage. */
final class JournalCheck {
  private final Path directory;
  private final OfflineState offline;
  private final Findings findings;
  private final Mending mending;
  private long nextSequence;

  JournalCheck(Path directory, OfflineState offline, Findings findings, Mending mending) {
    this.directory = directory;
    this.offline = offline;
    this.findings = findings;
    this.mending = mending;
  }

  void run(long firstSequence) throws IOException {
    NavigableMap<Long, Path> files = JournalFiles.list(directory).tailMap(firstSequence, true);
    if (!files.containsKey(firstSequence)) {
      Path missing = directory.resolve(JournalFiles.nameOf(firstSequence));
      mending.framesLost(new Damage(missing, 0, "the file is missing"));
    }
    for (Map.Entry<Long, Path> file : files.entrySet()) {
      nextSequence = file.getKey();
      try (FileWindow in = new FileWindow(file.getValue())) {
        replayFile(in, file.getValue(), files.higherKey(file.getKey()));
      }
    }
  }

  /**
   * @param followedBy the first frame of the next file, if there is one
   */
  private void replayFile(FileWindow in, Path file, @Nullable Long followedBy) throws IOException {
    FileHeader header = headerOf(in, file);
    for (long offset = FileHeader.BYTES; ; ) {
      Damage damage = replayFrom(in, file, header, offset, followedBy);
      if (damage == null) {
        return;
      }
      mending.framesLost(damage);
      DamagedFiles.Found found =
          DamagedFiles.nextFrame(in, header.epoch(), damage.offset() + 1, nextSequence);
      if (found == null) {
        return;
      }
      offset = found.offset();
      nextSequence = found.numberFrom(nextSequence);
    }
  }

  private FileHeader headerOf(FileWindow in, Path file) throws IOException {
    try {
      return FileHeader.read(in, FileHeader.Kind.JOURNAL, file);
    } catch (StorageException e) {
      Damage damage = e.damageOrThrow();
      findings.add(damage);
      FileHeader header =
          DamagedFiles.repairHeader(in, FileHeader.Kind.JOURNAL, file)
              .orElse(DamagedFiles.guessHeader(in, FileHeader.Kind.JOURNAL));
      if (DamagedFiles.nextFrame(in, header.epoch(), 0, nextSequence) == null) {
        mending.framesLost(damage);
      }
      return header;
    }
  }

  /** Returns the damage that ends the run of valid frames, if that is what ends it. */
  private @Nullable Damage replayFrom(
      FileWindow in, Path file, FileHeader header, long offset, @Nullable Long followedBy)
      throws IOException {
    JournalRecovery.End end = new JournalRecovery.End(file, header, offset, offset, nextSequence);
    try {
      end = JournalRecovery.resume(in, end, followedBy == null, this::replay);
    } catch (StorageException e) {
      return e.damageOrThrow();
    }
    if (followedBy != null && followedBy != nextSequence) {
      return new Damage(
          file, end.offset(), "frame " + nextSequence + " is missing or fails its checksum");
    }
    FrameHeader next = in.header(end.offset(), header.epoch(), nextSequence);
    if (followedBy == null && next != null && next.payloadBytes() > 0) {
      findings.endsInTornWrite(file, end.offset());
    }
    return null;
  }

  private void replay(ByteReader frame) {
    try {
      if (findings.isClean()) {
        offline.replay(frame);
      } else {
        offline.replay(frame, mending);
      }
    } catch (MalformedBytes | UncheckedIOException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new MalformedBytes("a record cannot be applied (" + e.getMessage() + ")");
    }
    nextSequence++;
  }
}
