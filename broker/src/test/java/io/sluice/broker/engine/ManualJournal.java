package io.sluice.broker.engine;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.stream.BlockBody;
import io.sluice.broker.stream.BlockStore;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.testing.MemoryBlocks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** Storage that is only a journal in memory, whose syncs end only when the test says. */
public final class ManualJournal implements Storage {
  final List<byte[]> durable = new ArrayList<>();
  private ByteReader writing;
  private Runnable onCommitted;
  private Engine engine;

  @Override
  public void recover(Engine recovering) {
    engine = recovering;
    durable.forEach(frame -> engine.replay(new ByteReader(frame, 0, frame.length)));
  }

  @Override
  public void append(ByteReader frame, Runnable committed) {
    if (writing != null) {
      throw new AssertionError("A second frame was appended before the first was committed");
    }
    writing = frame;
    onCommitted = committed;
  }

  @Override
  public BlockStore blocks() {
    return MemoryBlocks.unused();
  }

  @Override
  public void start() {}

  @Override
  public void stop() {}

  @Override
  public void streamCreated(Stream stream) {}

  @Override
  public void beforeChange(Stream stream) {}

  @Override
  public void afterOperation() {}

  @Override
  public boolean hasRoomFor(long bytes) {
    return true;
  }

  @Override
  public Runnable loadLater(Collection<BlockBody> bodies, Consumer<Boolean> onLoaded) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Backup beginBackup(Backup.Receiver receiver) {
    throw new UnsupportedOperationException();
  }

  @Override
  public StorageFigures figures() {
    throw new UnsupportedOperationException();
  }

  boolean isWriting() {
    return writing != null;
  }

  /** The bytes are read only now, which shows up an engine that reuses them too soon. */
  void finishSync() {
    int start = writing.position();
    durable.add(Arrays.copyOfRange(writing.array(), start, start + writing.remaining()));
    writing = null;
    onCommitted.run();
  }

  void failSync(Throwable cause) {
    writing = null;
    engine.fail(cause);
  }

  /** Returns what a power cut would leave now. */
  ManualJournal afterCrash() {
    ManualJournal left = new ManualJournal();
    left.durable.addAll(durable);
    return left;
  }
}
