package io.sluice.broker.storage;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.engine.Histogram;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes frames at the end of the journal. The loop and the journal's thread take turns at it. */
final class JournalWriter implements Closeable {
  private static final int MOST_BUFFER_BYTES = 1 << 20;

  /**
   * A sync that grows the file must also commit its new size, which doubles the cost of a small
   * one. So a frame below this size that grows the file adds zeros for the next ones to replace.
   */
  private static final int SMALL_FRAME_BYTES = 64 << 10;

  private final Disk disk;
  private final JournalFiles files;
  private final Fsync fsync;
  private final ByteBuffer buffer;
  private final ByteBuffer zeros;
  private final Histogram syncTimes = new Histogram();
  private DiskFile file;

  /** Null after a failed write, which may have left anything in the buffer. */
  private @Nullable AppendFile appender;

  private long epoch;
  private long end;
  private volatile long fileBytes;
  private long nextSequence;
  private long syncedBelow;

  /** The frames below this are known, from the file alone, to have been synced. */
  private long vouchedBelow;

  /** Goes on where recovery ended, dropping whatever a crash left after that. */
  JournalWriter(Disk disk, JournalFiles files, JournalRecovery.End at, Fsync fsync, int batchBytes)
      throws IOException {
    this.disk = disk;
    this.files = files;
    this.fsync = fsync;
    this.buffer = DiskFile.newBuffer(Math.min(batchBytes, MOST_BUFFER_BYTES));
    this.zeros = DiskFile.newBuffer(buffer.capacity());
    disk.write(() -> settle(at));
    this.file = open(at);
    markEnd();
  }

  /**
   * Makes what recovery has read durable. Frames that nothing vouches for are written again first,
   * because after a failed sync the page cache may hold what the disk does not, and call it clean.
   */
  private void settle(JournalRecovery.End at) throws IOException {
    try (DiskFile cached = new DiskFile(at.file(), false, READ, WRITE)) {
      for (long offset = at.unvouchedOffset(); offset < at.offset(); offset += buffer.limit()) {
        buffer.clear().limit((int) Math.min(buffer.capacity(), at.offset() - offset));
        cached.read(buffer, offset, buffer.limit());
        cached.write(buffer, offset);
      }
      cached.truncate(at.offset());
      cached.sync();
    }
  }

  long fileBytes() {
    return fileBytes;
  }

  /** Where a frame is synced at once, its write counts too, since that may wait for the disk. */
  Histogram.Reading syncTimes() {
    return syncTimes.read();
  }

  /** Stores a frame, and tells whether there was room. If not, the same frame must come next. */
  synchronized boolean write(ByteReader frame) throws IOException {
    FrameHeader header = FrameHeader.of(unsynced(), nextSequence, frame);
    long startNanos = System.nanoTime();
    if (!disk.tryWrite(() -> append(header, frame))) {
      return false;
    }
    vouchedBelow = syncedBelow;
    nextSequence++;
    if (fsync == Fsync.ALWAYS) {
      if (frame.remaining() < SMALL_FRAME_BYTES && fileBytes < end + DiskFile.PAGE_BYTES) {
        writeIfPossible(() -> file.write(zeros, DiskFile.roundUp(end)));
        fileBytes = file.size();
      }
      file.sync();
      syncTimes.add(System.nanoTime() - startNanos);
      syncedBelow = nextSequence;
    }
    return true;
  }

  private void append(FrameHeader header, ByteReader frame) throws IOException {
    AppendFile out = appender();
    appender = null;
    out.append(header, epoch, frame);
    out.flush();
    appender = out;
    end = out.end();
    fileBytes = Math.max(fileBytes, end);
  }

  /** Syncs what has been written, while the loop goes on writing. Only the thread calls this. */
  void sync() throws IOException {
    long writtenBelow;
    DiskFile current;
    synchronized (this) {
      if (unsynced() == 0) {
        return;
      }
      writtenBelow = nextSequence;
      current = file;
    }
    long startNanos = System.nanoTime();
    current.sync();
    syncTimes.add(System.nanoTime() - startNanos);
    synchronized (this) {
      syncedBelow = writtenBelow;
    }
  }

  /**
   * Vouches for the synced frames, as the next one would. The mark needs no sync: without it,
   * recovery only cannot tell damage to those frames from a torn write.
   */
  synchronized void markEnd() throws IOException {
    if (vouchedBelow < syncedBelow && appender != null) {
      vouchedBelow = syncedBelow;
      mark(FrameHeader.endMark(unsynced(), nextSequence));
    }
  }

  /** Has the next frame begin a file, and tells whether there was room for one. */
  synchronized boolean roll(boolean recycle) throws IOException {
    sync();
    JournalRecovery.End start = files.create(nextSequence, recycle);
    if (start == null) {
      return false;
    }
    mark(FrameHeader.continuedMark(nextSequence));
    file.close();
    file = open(start);
    return true;
  }

  @Override
  public synchronized void close() throws IOException {
    file.close();
  }

  /** Leaves the journal synced and marked, as a broker that stops in good order does. */
  synchronized void finish() throws IOException {
    sync();
    markEnd();
    file.sync();
  }

  private void mark(FrameHeader mark) throws IOException {
    writeIfPossible(() -> appender().writeProvisionally(mark.encode(epoch)));
  }

  private void writeIfPossible(Disk.Task write) throws IOException {
    var unused = disk.tryWrite(write);
  }

  private AppendFile appender() throws IOException {
    if (appender == null) {
      appender = new AppendFile(file, end, buffer);
    }
    return appender;
  }

  private int unsynced() {
    return (int) (nextSequence - syncedBelow);
  }

  private DiskFile open(JournalRecovery.End at) throws IOException {
    // Without a sync to follow, a write should not wait for the disk either.
    DiskFile opened = new DiskFile(at.file(), disk.direct && fsync == Fsync.ALWAYS, READ, WRITE);
    epoch = at.header().epoch();
    end = at.offset();
    fileBytes = opened.size();
    nextSequence = at.nextSequence();
    syncedBelow = nextSequence;
    vouchedBelow = at.header().firstSequence();
    appender = new AppendFile(opened, end, buffer);
    return opened;
  }
}
