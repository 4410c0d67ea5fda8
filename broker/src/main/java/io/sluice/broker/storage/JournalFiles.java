package io.sluice.broker.storage;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes and retires the journal's files. One that a checkpoint has made needless may be kept as the
 * spare, because overwriting syncs faster than growing.
 */
final class JournalFiles {
  static final long FIRST_SEQUENCE = 1;
  static final Pattern NAME = Pattern.compile("0[0-8][0-9]{18}\\.journal");

  private final Disk disk;
  private final Path directory;
  private final Path spare;
  private final LongSupplier epochs;
  private final ByteBuffer page = DiskFile.newBuffer(0);

  JournalFiles(Disk disk, LongSupplier epochs) {
    this.disk = disk;
    this.directory = disk.directory.journal();
    this.spare = directory.resolve("spare");
    this.epochs = epochs;
  }

  /** Returns the files in a journal directory, by the number of their first frame. */
  static NavigableMap<Long, Path> list(Path directory) throws IOException {
    NavigableMap<Long, Path> files = new TreeMap<>();
    for (Path file : DataDirectory.list(directory, NAME)) {
      files.put(Long.parseLong(String.valueOf(file.getFileName()).substring(0, 20)), file);
    }
    return files;
  }

  static String nameOf(long firstSequence) {
    return String.format(Locale.ROOT, "%020d.journal", firstSequence);
  }

  /**
   * Makes a file with no frames, which a crash leaves either whole or absent. Returns null if there
   * is no room for it.
   */
  JournalRecovery.@Nullable End create(long firstSequence, boolean recycle) throws IOException {
    FileHeader header = new FileHeader(FileHeader.Kind.JOURNAL, epochs.getAsLong(), firstSequence);
    Path path = directory.resolve(nameOf(firstSequence));
    if (!recycle) {
      Files.deleteIfExists(spare);
    }
    boolean made =
        disk.tryWrite(
            () -> {
              try (DiskFile file = new DiskFile(spare, disk.direct, CREATE, WRITE)) {
                file.writePages(page.clear().put(header.encode()), 0);
                file.sync();
              }
              Files.move(spare, path, ATOMIC_MOVE);
            });
    if (!made) {
      return null;
    }
    DiskFile.syncDirectory(directory);
    return new JournalRecovery.End(path, header, FileHeader.BYTES, FileHeader.BYTES, firstSequence);
  }

  /** Gets rid of the files that end before a frame, once a durable checkpoint covers them. */
  void retireBefore(long sequence, boolean keepSpare) throws IOException {
    for (Path file : list(directory).headMap(sequence, false).values()) {
      if (!keepSpare
          || Files.exists(spare)
          || !disk.tryWrite(() -> Files.move(file, spare, ATOMIC_MOVE))) {
        Files.delete(file);
      }
    }
    if (!keepSpare) {
      Files.deleteIfExists(spare);
    }
  }
}
