package io.sluice.broker.disk;

import static com.sun.nio.file.ExtendedOpenOption.DIRECT;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.OverlappingFileLockException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** An open file, or a directory that is open to be synced. */
final class SimulatedChannel extends FileChannel {
  private static final int SHORT_TRANSFER_ODDS = 16;

  private final Volume volume;
  private final Path path;
  private final Inode inode;
  private final boolean readable;
  private final boolean writable;
  private final boolean direct;
  private final List<FileLock> locks = new ArrayList<>();
  private long position;

  SimulatedChannel(Volume volume, Path path, Inode inode, Set<? extends OpenOption> options) {
    this.volume = volume;
    this.path = path;
    this.inode = inode;
    this.writable = options.contains(WRITE);
    this.readable = options.contains(READ) || !writable;
    this.direct = options.contains(DIRECT);
  }

  Inode inode() {
    return inode;
  }

  @Override
  public int read(ByteBuffer target, long offset) throws IOException {
    FileContents file = readableFile();
    checkTransfer(target, offset);
    if (!target.hasRemaining()) {
      return 0;
    }
    if (offset >= file.length()) {
      return -1;
    }
    int count = sometimesFewer((int) Math.min(target.remaining(), file.length() - offset));
    file.read(target.slice(target.position(), count), (int) offset);
    target.position(target.position() + count);
    return count;
  }

  @Override
  public int write(ByteBuffer source, long offset) throws IOException {
    FileContents file = writableFile();
    checkTransfer(source, offset);
    int wanted = sometimesFewer(source.remaining());
    int count = volume.fit(file, offset, wanted);
    if (volume.faults.nextOperationCrashes()) {
      count = volume.random.nextInt(count + 1);
      count -= direct ? count % FileContents.SECTOR_BYTES : 0;
    }
    if (count > 0) {
      file.write(source.slice(source.position(), count), Math.toIntExact(offset));
    }
    volume.faults.checkRunning();
    if (count < wanted) {
      throw Volume.noSpace();
    }
    source.position(source.position() + count);
    return count;
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    int count = read(target, position);
    position += Math.max(0, count);
    return count;
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    int count = write(source, position);
    position += count;
    return count;
  }

  @Override
  public long position() throws IOException {
    checkOpen();
    return position;
  }

  @Override
  public FileChannel position(long offset) throws IOException {
    checkOpen();
    position = checkOffset(offset);
    return this;
  }

  @Override
  public long size() throws IOException {
    return file().length();
  }

  @Override
  public FileChannel truncate(long size) throws IOException {
    FileContents file = writableFile();
    checkOffset(size);
    volume.faults.beginOperation();
    file.truncate(size);
    position = Math.min(position, size);
    return this;
  }

  @Override
  public void force(boolean metadata) throws IOException {
    checkOpen();
    volume.faults.beginOperation();
    if (volume.faults.ignoredSyncs.test(path)) {
      return;
    }
    if (volume.faults.nextSyncFails()) {
      if (inode instanceof FileContents file) {
        file.markClean();
      }
      throw new IOException("Input/output error");
    }
    if (inode instanceof FileContents file) {
      file.sync();
    } else {
      volume.names.sync(inode);
    }
  }

  /** All channels belong to one process, so a conflict throws and never returns null. */
  @Override
  public FileLock tryLock(long offset, long size, boolean shared) throws IOException {
    FileContents file = shared ? readableFile() : writableFile();
    if (volume.channels.stream()
        .filter(channel -> channel.inode == file)
        .flatMap(channel -> channel.locks.stream())
        .anyMatch(held -> held.overlaps(offset, size))) {
      throw new OverlappingFileLockException();
    }
    FileLock lock =
        new FileLock(this, offset, size, shared) {
          @Override
          public boolean isValid() {
            return locks.contains(this);
          }

          @Override
          public void release() throws IOException {
            checkOpen();
            locks.remove(this);
          }
        };
    locks.add(lock);
    return lock;
  }

  @Override
  protected void implCloseChannel() {
    locks.clear();
    volume.channels.remove(this);
  }

  private int sometimesFewer(int count) {
    boolean isShort = !direct && count > 1 && volume.random.nextInt(SHORT_TRANSFER_ODDS) == 0;
    return isShort ? 1 + volume.random.nextInt(count - 1) : count;
  }

  private void checkTransfer(ByteBuffer buffer, long offset) throws IOException {
    checkOffset(offset);
    if (direct) {
      checkAligned("offset", offset);
      checkAligned("length", buffer.remaining());
      if (buffer.isDirect()) { // The JDK copies a heap buffer to an aligned one.
        checkAligned(
            "buffer address", buffer.alignmentOffset(buffer.position(), Volume.BLOCK_BYTES));
      }
    }
  }

  private static void checkAligned(String what, long value) throws IOException {
    if (value % Volume.BLOCK_BYTES != 0) {
      throw new IOException(
          "The %s (%d) is not a multiple of the block size".formatted(what, value));
    }
  }

  private static long checkOffset(long offset) {
    if (offset < 0) {
      throw new IllegalArgumentException("Negative offset " + offset);
    }
    return offset;
  }

  private void checkOpen() throws ClosedChannelException {
    volume.faults.checkRunning();
    if (!isOpen()) {
      throw new ClosedChannelException();
    }
  }

  private FileContents file() throws IOException {
    checkOpen();
    if (inode instanceof FileContents file) {
      return file;
    }
    throw new IOException("Is a directory");
  }

  private FileContents readableFile() throws IOException {
    FileContents file = file();
    if (!readable) {
      throw new NonReadableChannelException();
    }
    return file;
  }

  private FileContents writableFile() throws IOException {
    FileContents file = file();
    if (!writable) {
      throw new NonWritableChannelException();
    }
    return file;
  }

  @Override
  public long read(ByteBuffer[] targets, int offset, int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long transferTo(long offset, long count, WritableByteChannel target) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long transferFrom(ReadableByteChannel source, long offset, long count) {
    throw new UnsupportedOperationException();
  }

  @Override
  public MappedByteBuffer map(MapMode mode, long offset, long size) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileLock lock(long offset, long size, boolean shared) {
    throw new UnsupportedOperationException();
  }
}
