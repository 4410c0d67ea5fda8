package io.sluice.broker.disk;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.FileStoreAttributeView;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** The state of one disk, and its space. A file takes whole blocks, at least one, with no holes. */
final class Volume extends FileStore {
  static final int BLOCK_BYTES = 4096;

  final Random random;
  final Namespace names;
  final Faults faults;
  final long capacityBytes;
  final List<SimulatedChannel> channels = new ArrayList<>();
  long foreignBytes;

  Volume(Random random, long capacityBytes, Namespace names, Faults faults) {
    this.random = random;
    this.capacityBytes = capacityBytes;
    this.names = names;
    this.faults = faults;
  }

  static IOException noSpace() {
    return new IOException("No space left on device");
  }

  long usedBytes() {
    return Stream.concat(names.inodes(), channels.stream().map(SimulatedChannel::inode))
        .distinct()
        .mapToLong(inode -> inode instanceof FileContents file ? allocatedBytes(file) : 0)
        .sum();
  }

  /** Returns how many bytes of a write there is room for. */
  int fit(FileContents file, long offset, int count) {
    long roomBytes = allocatedBytes(file) - offset;
    return count <= roomBytes
        ? count
        : (int) Math.max(0, Math.min(count, roomBytes + getUsableSpace()));
  }

  private static long allocatedBytes(FileContents file) {
    return Math.max(1, (file.length() + BLOCK_BYTES - 1L) / BLOCK_BYTES) * BLOCK_BYTES;
  }

  @Override
  public long getUsableSpace() {
    faults.checkRunning();
    return Math.max(0, capacityBytes - foreignBytes - usedBytes()) / BLOCK_BYTES * BLOCK_BYTES;
  }

  @Override
  public long getTotalSpace() {
    faults.checkRunning();
    return capacityBytes;
  }

  @Override
  public long getUnallocatedSpace() {
    return getUsableSpace();
  }

  @Override
  public long getBlockSize() {
    return BLOCK_BYTES;
  }

  @Override
  public String name() {
    return "simulated";
  }

  @Override
  public String type() {
    return name();
  }

  @Override
  public boolean isReadOnly() {
    return false;
  }

  @Override
  public boolean supportsFileAttributeView(Class<? extends FileAttributeView> type) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean supportsFileAttributeView(String name) {
    throw new UnsupportedOperationException();
  }

  @Override
  public <V extends FileStoreAttributeView> V getFileStoreAttributeView(Class<V> type) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Object getAttribute(String attribute) {
    throw new UnsupportedOperationException();
  }
}
