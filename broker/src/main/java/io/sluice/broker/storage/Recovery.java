package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.engine.Engine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** Rebuilds the engine's state from a data directory, and clears away what a crash left there. */
final class Recovery {
  private final Engine engine;
  private final Disk disk;
  private final Blocks blocks;
  private final JournalFiles journalFiles;
  private final Runnable freeMemory;
  long checkpointBytes;
  long replayedBytes;

  Recovery(
      Engine engine, Disk disk, Blocks blocks, JournalFiles journalFiles, Runnable freeMemory) {
    this.engine = engine;
    this.disk = disk;
    this.blocks = blocks;
    this.journalFiles = journalFiles;
    this.freeMemory = freeMemory;
  }

  /** Returns where the journal goes on. */
  JournalRecovery.End run() throws IOException {
    DataDirectory directory = disk.directory;
    long firstSequence = JournalFiles.FIRST_SEQUENCE;
    if (Files.exists(directory.checkpoint())) {
      firstSequence = CheckpointReader.restore(directory.checkpoint(), engine.state());
      checkpointBytes = Files.size(directory.checkpoint());
    }
    Path firstFile = directory.journal().resolve(JournalFiles.nameOf(firstSequence));
    boolean isNew =
        checkpointBytes == 0
            && blocks.segments.all().isEmpty()
            && JournalFiles.list(directory.journal()).isEmpty();
    if (isNew) {
      return createJournal();
    }
    if (!Files.exists(firstFile)) {
      boolean hasLaterFiles = !JournalFiles.list(directory.journal()).isEmpty();
      throw StorageException.damaged(
          checkpointBytes == 0 && hasLaterFiles ? directory.checkpoint() : firstFile,
          0,
          "the file is missing");
    }
    JournalRecovery.checkHeaders(directory.journal(), firstSequence);
    // Their room is wanted for the blocks that replay may have to write again.
    List<Segment> unneeded = blocks.segments.unneeded();
    JournalRecovery.End end;
    try {
      blocks.segments.deleteFiles(unneeded);
      blocks.segments.forget(unneeded);
      end = JournalRecovery.replay(directory.journal(), firstSequence, this::replay);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    Files.deleteIfExists(directory.checkpointDraft());
    journalFiles.retireBefore(firstSequence, false);
    return Objects.requireNonNull(end);
  }

  private JournalRecovery.End createJournal() throws IOException {
    JournalRecovery.End end = journalFiles.create(JournalFiles.FIRST_SEQUENCE, false);
    if (end == null) {
      throw disk.full();
    }
    return end;
  }

  private void replay(ByteReader frame) throws IOException {
    replayedBytes += frame.remaining();
    engine.replay(frame);
    freeMemory.run();
    if (blocks.unwrittenBytes() > blocks.capacityBytes()) {
      blocks.writer.writeAllNow();
      blocks.evictExcess();
    }
  }
}
