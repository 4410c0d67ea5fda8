package io.sluice.broker.storage;

import io.sluice.broker.engine.OfflineState;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.StreamRepair;
import io.sluice.broker.topic.BrokerState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Verifies a data directory without changing it, and saves what can be read of it in a new one. */
public final class DataCheck {
  /** Not the first, or the loss of the new checkpoint would look as if there had never been one. */
  private static final long SALVAGE_SEQUENCE = JournalFiles.FIRST_SEQUENCE + 1;

  private final StorageLimits limits;
  private final Progress progress;
  private @Nullable Path scratch;

  /**
   * @param limits give the sizes of the cache, and of a salvage's blocks and segments
   */
  public DataCheck(StorageLimits limits, Progress progress) {
    this.limits = limits;
    this.progress = progress;
  }

  public CheckReport check(Path path) throws IOException {
    try (DataDirectory directory = open(path)) {
      return check(directory);
    }
  }

  CheckReport check(DataDirectory directory) throws IOException {
    try (OfflineBlocks blocks = new OfflineBlocks(directory.segments(), limits, this::newScratch)) {
      return read(directory, blocks, new OfflineState(blocks));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } finally {
      if (scratch != null) {
        DraftDirectory.deleteTree(scratch);
        scratch = null;
      }
    }
  }

  private Path newScratch() throws IOException {
    scratch = Files.createTempDirectory("sluice-check");
    return scratch;
  }

  /** Checks a directory, and writes all that can be kept of it to a new one. */
  public CheckReport salvage(Path path, Path target) throws IOException {
    try (DataDirectory directory = open(path)) {
      requireOutside(directory.root(), target);
      try (DraftDirectory draft = new DraftDirectory(target);
          OfflineBlocks blocks =
              new OfflineBlocks(directory.segments(), limits, draft.directory::segments)) {
        CheckReport report = copy(directory, blocks, draft.directory);
        requireClean(draft.directory, "What was written");
        draft.finish();
        return report;
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** Checks a new directory, and returns the report if it is sound. */
  CheckReport requireClean(DataDirectory directory, String subject) throws IOException {
    CheckReport report = check(directory);
    if (!report.isClean()) {
      throw new StorageException(
          "%s fails its check, and has not been kept: %s."
              .formatted(subject, report.losses().keySet().iterator().next()));
    }
    return report;
  }

  private static DataDirectory open(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      throw new StorageException(
          "There is no directory %s. Name one with --data-dir.".formatted(path.toAbsolutePath()));
    }
    return DataDirectory.openToRead(path);
  }

  private static void requireOutside(Path source, Path target) throws IOException {
    Path existing = target.toAbsolutePath().normalize();
    while (!Files.exists(existing)) {
      existing = Objects.requireNonNull(existing.getParent());
    }
    if (existing.toRealPath().startsWith(source.toRealPath())) {
      throw new StorageException(
          "%s is inside the data directory. Choose another place.".formatted(target));
    }
  }

  private CheckReport read(DataDirectory directory, OfflineBlocks blocks, OfflineState offline)
      throws IOException {
    Segments segments = new Segments(directory.segments());
    if (Files.notExists(directory.checkpoint())
        && segments.all().isEmpty()
        && JournalFiles.list(directory.journal()).isEmpty()) {
      throw new StorageException(
          "%s holds no checkpoint, journal or segment.".formatted(directory.root()));
    }
    Findings findings = new Findings();
    Mending mending = new Mending(offline, findings);
    CheckpointCheck checkpoint = new CheckpointCheck(directory, offline, findings, mending);
    long firstSequence = checkpoint.run();

    // Before the journal, whose deletions open blocks and could not stop halfway.
    BlockCheck blockCheck = new BlockCheck(segments, findings);
    if (checkpoint.recordsLost == null) {
      blockCheck.run(offline.streams(), progress);
    } else {
      SegmentScan scan = new SegmentScan(segments, offline, findings, checkpoint.halfRead);
      blockCheck.run(offline.streams(), progress);
      scan.search(blockCheck, progress);
      scan.rebuild(blocks, mending);
    }

    new JournalCheck(directory.journal(), offline, findings, mending).run(firstSequence);
    mending.finish();
    return findings.report(offline.streams());
  }

  private CheckReport copy(DataDirectory from, OfflineBlocks blocks, DataDirectory to)
      throws IOException {
    OfflineState offline = new OfflineState(blocks);
    CheckReport report = read(from, blocks, offline);
    offline.streams().forEach(stream -> StreamRepair.seal(stream, limits.smallBlockBytes()));
    blocks.writeAll(offline.streams(), progress);
    writeCheckpoint(offline.state(), new Disk(to, limits));
    // The cache refers to the streams, and reading the new directory back needs their memory.
    offline.state().databases().all().forEach(Keyspace::clear);
    return report;
  }

  private void writeCheckpoint(BrokerState state, Disk disk) throws IOException {
    SecureRandom epochs = new SecureRandom();
    FileHeader header =
        new FileHeader(FileHeader.Kind.CHECKPOINT, epochs.nextLong(), SALVAGE_SEQUENCE);
    CheckpointFile file = new CheckpointFile(disk, header, limits.blockBytes());
    try {
      Capture capture = new Capture(1, state, limits.blockBytes());
      while (!capture.isComplete()) {
        capture.advance();
        file.write(capture.takeParts());
      }
      if (file.publish() == 0
          || new JournalFiles(disk, epochs::nextLong).create(SALVAGE_SEQUENCE, false) == null) {
        throw disk.full();
      }
    } finally {
      file.discard();
    }
  }
}
