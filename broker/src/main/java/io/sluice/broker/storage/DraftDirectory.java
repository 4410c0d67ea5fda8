package io.sluice.broker.storage;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A data directory in the making. Until it is finished it holds a mark, for which brokers and
 * checks refuse it. A mark also works where a rename would not: on a mount point, or under a
 * read-only parent.
 */
final class DraftDirectory implements Closeable {
  final DataDirectory directory;
  private final boolean existed;
  private boolean finished;

  DraftDirectory(Path path) throws IOException {
    existed = Files.exists(path);
    if (existed
        && !(Files.isDirectory(path)
            && DataDirectory.list(path, Pattern.compile(".*", Pattern.DOTALL)).isEmpty())) {
      throw new StorageException(
          "%s exists, and is not an empty directory. Choose another place.".formatted(path));
    }
    if (existed) {
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
    }
    directory = DataDirectory.open(path);
    try {
      Files.createFile(mark());
      DiskFile.syncDirectory(directory.root());
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /** Makes it a data directory. Its files must have been synced. */
  void finish() throws IOException {
    DiskFile.syncDirectory(directory.segments());
    DiskFile.syncDirectory(directory.journal());
    DiskFile.syncDirectory(directory.root());
    Files.delete(mark());
    finished = true;
    DiskFile.syncDirectory(directory.root());
  }

  /** Deletes what has been made, unless it is finished. */
  @Override
  public void close() throws IOException {
    try (directory) {
      if (!finished) {
        deleteTree(directory.segments());
        deleteTree(directory.journal());
        Files.deleteIfExists(directory.checkpoint());
        Files.deleteIfExists(directory.checkpointDraft());
        Files.deleteIfExists(directory.root().resolve("lock"));
        Files.deleteIfExists(mark());
      }
    }
    if (!finished && !existed) {
      Files.delete(directory.root());
    }
  }

  static void deleteTree(Path root) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }

  private Path mark() {
    return directory.root().resolve(DataDirectory.UNFINISHED);
  }
}
