package io.sluice.broker.disk;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;

/**
 * A file system in memory that fails as a disk can, the same way for the same seed. For one thread.
 *
 * <p>A file's contents and length are durable once the file is forced. Its name is durable once its
 * directory is forced.
 *
 * <p>A path belongs to one disk, so start again from {@link #root} after a power cut or a kill. The
 * new disk inherits the foreign bytes, the ignored syncs and the refusal of direct I/O, but no
 * scheduled fault or count. The old disk is unchanged.
 */
public final class SimulatedDisk {
  /** The death of the process. It is an error so that no handler of I/O failures can survive it. */
  public static final class Crash extends Error {
    private static final long serialVersionUID = 1;

    Crash(long operation) {
      super("Crashed in disk operation " + operation);
    }
  }

  private final Volume volume;
  private final Path root;

  public SimulatedDisk(Random random, long capacityBytes) {
    this(new Volume(random, capacityBytes, new Namespace(), new Faults()));
  }

  private SimulatedDisk(Volume volume) {
    this.volume = volume;
    this.root = new SimulatedFileSystem(volume).getPath("/");
  }

  /** Returns a directory that exists and is durable. */
  public Path root() {
    return root;
  }

  /**
   * Returns what a power cut could leave. Each unsynced sector and length is any version that it
   * has had. Each unsynced change to a directory happened or did not, though one that happened
   * brings along the earlier changes to the same names.
   */
  public SimulatedDisk afterPowerCut() {
    return restartWith(volume.names.afterPowerCut(volume.random));
  }

  /**
   * Returns what kill -9 leaves: no channels or locks, and all writes, no more durable than before.
   */
  public SimulatedDisk afterKill() {
    return restartWith(volume.names.copy());
  }

  /**
   * Makes a change or sync throw {@link Crash}, and after it everything but a close. The next one
   * is 1. A write may be applied in part or in full, and any other operation is not applied.
   */
  public void crashAfter(int operations) {
    volume.faults.crashAfter(operations);
  }

  public boolean hasCrashed() {
    return volume.faults.hasCrashed();
  }

  /** Returns how many changes and syncs have been attempted. */
  public long operations() {
    return volume.faults.operations();
  }

  /**
   * Makes a sync fail. The next one is 1. As on Linux, the file's unsynced sectors stay readable,
   * but no later sync saves them unless they are written again. A length, or a directory's entries,
   * just stay unsynced.
   */
  public void failSyncAfter(int syncs) {
    volume.faults.failSyncAfter(syncs);
  }

  public boolean hasFailedSync() {
    return volume.faults.hasFailedSync();
  }

  /** Makes a sync do nothing if its channel was opened with a matching path. */
  public void ignoreSyncs(Predicate<Path> paths) {
    volume.faults.ignoredSyncs = paths;
  }

  /** Says whether opening a file for direct I/O fails. */
  public void refuseDirect(boolean refuse) {
    volume.faults.refusesDirect = refuse;
  }

  /** Sets the space that other programs take. */
  public void setForeignBytes(long bytes) {
    volume.foreignBytes = bytes;
  }

  /**
   * Returns the space of named and open files, each at least a block, without the foreign bytes.
   */
  public long usedBytes() {
    return volume.usedBytes();
  }

  /** Damages every version of a byte, visible or durable. */
  public void flipBit(Path file, long offset, int bit) {
    if (!(volume.names.find(file) instanceof FileContents contents)
        || offset < 0
        || offset >= contents.length()
        || bit < 0
        || bit >= Byte.SIZE) {
      throw new IllegalArgumentException(
          "%s has no bit %d at offset %d.".formatted(file, bit, offset));
    }
    contents.flipBit((int) offset, bit);
  }

  /** Returns every regular file, sorted. */
  public List<Path> files() {
    return volume.names.filesUnder(root).sorted().toList();
  }

  public int openChannels() {
    return volume.channels.size();
  }

  private SimulatedDisk restartWith(Namespace names) {
    Volume next =
        new Volume(volume.random, volume.capacityBytes, names, volume.faults.afterRestart());
    next.foreignBytes = volume.foreignBytes;
    return new SimulatedDisk(next);
  }
}
