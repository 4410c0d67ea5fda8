package io.sluice.broker.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The directory that holds a broker's data, locked against other brokers. The operating system
 * releases the lock when the process ends, so a crash leaves nothing to clean up.
 */
public final class DataDirectory implements Closeable {
  /** The file that marks a backup or a salvage until it is whole. */
  static final String UNFINISHED = "UNFINISHED";

  private final Path root;
  private final Closeable lockFile;

  private DataDirectory(Path root, Closeable lockFile) {
    this.root = root;
    this.lockFile = lockFile;
  }

  /** Locks the directory, creating it if need be. */
  public static DataDirectory open(Path path) throws IOException {
    Path root = path.toAbsolutePath().normalize();
    if (Files.exists(root) && !Files.isDirectory(root)) {
      throw new StorageException("The data directory " + root + " is a file.");
    }
    requireFinished(root);
    createDurably(root.resolve("journal"));
    createDurably(root.resolve("segments"));
    FileChannel lockFile = FileChannel.open(root.resolve("lock"), CREATE, WRITE);
    if (!tryLock(lockFile, false)) {
      lockFile.close();
      throw new StorageException(
          "The data directory %s is in use by another broker. Stop it, or choose another with --data-dir."
              .formatted(root));
    }
    DataDirectory directory = new DataDirectory(root, lockFile);
    try {
      // After kill -9 a name may not be durable yet, and recovery deletes what it has replaced.
      DiskFile.syncDirectory(directory.journal());
      DiskFile.syncDirectory(root);
      if (JournalFiles.list(directory.journal()).isEmpty()) {
        syncAncestors(root);
      }
    } catch (IOException e) {
      directory.close();
      throw e;
    }
    return directory;
  }

  /** Keeps brokers out of a directory, and changes nothing in it. */
  static DataDirectory openToRead(Path path) throws IOException {
    Path root = path.toAbsolutePath().normalize();
    requireFinished(root);
    if (Files.notExists(root.resolve("lock"))) {
      return new DataDirectory(root, () -> {});
    }
    FileChannel lockFile = FileChannel.open(root.resolve("lock"));
    if (!tryLock(lockFile, true)) {
      lockFile.close();
      throw new StorageException(
          "The data directory %s is in use by a broker. Stop it first.".formatted(root));
    }
    return new DataDirectory(root, lockFile);
  }

  private static void requireFinished(Path root) throws StorageException {
    if (Files.exists(root.resolve(UNFINISHED))) {
      throw new StorageException(
          "%s holds a backup or a salvage that has not finished, and cannot be used."
              .formatted(root));
    }
  }

  private static boolean tryLock(FileChannel file, boolean shared) throws IOException {
    try {
      return file.tryLock(0, Long.MAX_VALUE, shared) != null;
    } catch (OverlappingFileLockException heldByThisProcess) {
      return false;
    }
  }

  /** Creates a directory that only this user can read, and that a power cut cannot take back. */
  private static void createDurably(Path directory) throws IOException {
    Path parent = directory.getParent();
    if (parent != null && !Files.isDirectory(directory)) {
      createDurably(parent);
      Files.createDirectories(
          directory,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      DiskFile.syncDirectory(parent);
    }
  }

  /** An earlier start may have been killed between making a directory and syncing its parent. */
  private static void syncAncestors(Path directory) throws IOException {
    Path parent = directory.getParent();
    if (parent != null
        && Files.isWritable(parent)
        && Files.isReadable(parent)
        && Files.getFileStore(parent).equals(Files.getFileStore(directory))) {
      DiskFile.syncDirectory(parent);
      syncAncestors(parent);
    }
  }

  /** Returns the files whose names match, in the order of their names. */
  static List<Path> list(Path directory, Pattern name) throws IOException {
    if (Files.notExists(directory)) {
      return List.of();
    }
    try (Stream<Path> listing = Files.list(directory)) {
      return listing
          .filter(file -> name.matcher(String.valueOf(file.getFileName())).matches())
          .sorted()
          .toList();
    }
  }

  /** Returns the size of the disk that it is on. */
  public long diskBytes() throws IOException {
    return Files.getFileStore(root).getTotalSpace();
  }

  Path root() {
    return root;
  }

  Path journal() {
    return root.resolve("journal");
  }

  Path segments() {
    return root.resolve("segments");
  }

  Path checkpoint() {
    return root.resolve("checkpoint");
  }

  Path checkpointDraft() {
    return root.resolve("checkpoint.tmp");
  }

  Path ballast() {
    return root.resolve("ballast");
  }

  @Override
  public void close() throws IOException {
    lockFile.close();
  }
}
