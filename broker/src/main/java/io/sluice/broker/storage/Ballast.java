package io.sluice.broker.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file that only takes up room. When another program fills the disk, deleting it lets acks and
 * trims go on, and lets the checkpoint be written that frees their space. Any thread may use it.
 */
final class Ballast {
  private static final Logger LOG = LoggerFactory.getLogger(Ballast.class);

  private final Path path;
  private final boolean direct;
  private final ByteBuffer filling;
  private volatile long bytes;

  Ballast(Path path, boolean direct, int stepBytes) throws IOException {
    this.path = path;
    this.direct = direct;
    this.filling = DiskFile.newBuffer(stepBytes);
    this.bytes = Files.exists(path) ? DiskFile.roundDown(Files.size(path)) : 0;
    // Zeros would take no room on a file system that compresses.
    SplittableRandom random = new SplittableRandom(0);
    for (int i = 0; i < filling.limit(); i += Long.BYTES) {
      filling.putLong(i, random.nextLong());
    }
  }

  long bytes() {
    return bytes;
  }

  /** Moves one step toward a size, and tells whether it did. */
  synchronized boolean stepToward(long wantedBytes) {
    if (bytes >= wantedBytes && bytes <= 2 * wantedBytes + filling.limit()) {
      return false;
    }
    try (DiskFile file = new DiskFile(path, direct, CREATE, WRITE)) {
      if (bytes < wantedBytes) {
        file.write(filling, bytes);
        bytes += filling.limit();
      } else {
        file.truncate(DiskFile.roundUp(wantedBytes));
        bytes = DiskFile.roundUp(wantedBytes);
      }
      return true;
    } catch (IOException e) {
      LOG.debug("The ballast could not be resized", e);
      return false;
    }
  }

  /** Gives up the room, and tells whether there was any. */
  synchronized boolean release() throws IOException {
    bytes = 0;
    return Files.deleteIfExists(path);
  }
}
