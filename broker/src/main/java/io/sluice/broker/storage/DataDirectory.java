package io.sluice.broker.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/**
 * The directory that holds a broker's data, locked against other brokers. The operating system
 * releases the lock when the process ends, so a crash leaves nothing to clean up.
 */
public final class DataDirectory implements Closeable {
  private final Path journal;
  private final FileChannel lockFile;

  private DataDirectory(Path journal, FileChannel lockFile) {
    this.journal = journal;
    this.lockFile = lockFile;
  }

  /** Locks the directory, creating it if need be. */
  public static DataDirectory open(Path path) throws IOException {
    Path root = path.toAbsolutePath().normalize();
    if (Files.exists(root) && !Files.isDirectory(root)) {
      throw new StorageException("The data directory " + root + " is a file.");
    }
    Path journal = root.resolve("journal");
    createDurably(journal);
    FileChannel lockFile = FileChannel.open(root.resolve("lock"), CREATE, WRITE);
    if (!tryLock(lockFile)) {
      lockFile.close();
      throw new StorageException(
          "The data directory %s is in use by another broker. Stop it, or choose another with --data-dir."
              .formatted(root));
    }
    return new DataDirectory(journal, lockFile);
  }

  private static boolean tryLock(FileChannel file) throws IOException {
    try {
      return file.tryLock() != null;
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
      sync(parent);
    }
  }

  /** Makes the names in a directory durable. */
  static void sync(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory, READ)) {
      channel.force(true);
    }
  }

  public Path journal() {
    return journal;
  }

  @Override
  public void close() throws IOException {
    lockFile.close();
  }
}
