package io.sluice.broker.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The file system under a data directory: how to write to it, and what to do when it is full. */
final class Disk {
  private static final Logger LOG = LoggerFactory.getLogger(Disk.class);

  /** Java does not say why a write failed. With less than this free, it was for lack of room. */
  private static final long NEARLY_NOTHING_BYTES = 4 << 20;

  /** Work on files. */
  @FunctionalInterface
  interface Task {
    void run() throws IOException;
  }

  final DataDirectory directory;
  final Ballast ballast;

  /**
   * Whether files can be written past the page cache. What is read rarely or has a cache of its own
   * gains nothing from that one, and filling it costs more than the disk does.
   */
  final boolean direct;

  private final FileStore store;

  Disk(DataDirectory directory, StorageLimits limits) throws IOException {
    this.directory = directory;
    this.store = Files.getFileStore(directory.root());
    this.direct = acceptsDirectWrites();
    this.ballast = new Ballast(directory.ballast(), direct, limits.blockBytes());
  }

  /** Some file systems refuse at the opening and some at the first write, so this tries both. */
  private boolean acceptsDirectWrites() throws IOException {
    Path probe = directory.root().resolve("probe.tmp");
    try (DiskFile file = new DiskFile(probe, true, CREATE, WRITE)) {
      file.write(DiskFile.newBuffer(0).limit(DiskFile.PAGE_BYTES), 0);
      return true;
    } catch (IOException | UnsupportedOperationException refused) {
      // The same writes are as safe through the cache, and any other fault shows again there.
      LOG.info("Writing through the page cache: {}", refused.getMessage());
      return false;
    } finally {
      Files.deleteIfExists(probe);
    }
  }

  long totalBytes() throws IOException {
    return store.getTotalSpace();
  }

  long freeBytes() throws IOException {
    return store.getUsableSpace();
  }

  /**
   * Runs a write that can be repeated, and tells whether there was room for it, with the ballast's
   * if need be. Any thread may call this.
   */
  boolean tryWrite(Task write) throws IOException {
    for (boolean unexplained = false; ; ) {
      try {
        write.run();
        return true;
      } catch (SyncFailure e) {
        throw e;
      } catch (IOException e) {
        if (freeBytes() >= NEARLY_NOTHING_BYTES) {
          // Room may have been made since the write failed, but not twice.
          if (unexplained) {
            throw e;
          }
          unexplained = true;
        } else if (!ballast.release()) {
          return false;
        }
      }
    }
  }

  /** The same, for recovery, which cannot wait for room. */
  void write(Task write) throws IOException {
    if (!tryWrite(write)) {
      throw full();
    }
  }

  StorageException full() {
    return new StorageException(
        "The disk under %s is full. Free a few megabytes, then start again."
            .formatted(directory.root()));
  }
}
