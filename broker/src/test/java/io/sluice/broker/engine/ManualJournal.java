package io.sluice.broker.engine;

import io.sluice.broker.bytes.ByteReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** A journal in memory, whose syncs end only when the test says. */
final class ManualJournal implements Journal {
  final List<byte[]> durable = new ArrayList<>();
  private ByteReader writing;
  private Runnable onCommitted;
  private Consumer<Throwable> onFailed;

  @Override
  public void recover(Consumer<ByteReader> reader) {
    durable.forEach(frame -> reader.accept(new ByteReader(frame, 0, frame.length)));
  }

  @Override
  public void append(ByteReader frame, Runnable committed, Consumer<Throwable> failed) {
    if (writing != null) {
      throw new AssertionError("A second frame was appended before the first was committed");
    }
    writing = frame;
    onCommitted = committed;
    onFailed = failed;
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
    onFailed.accept(cause);
  }

  /** Returns what a power cut would leave now. */
  ManualJournal afterCrash() {
    ManualJournal left = new ManualJournal();
    left.durable.addAll(durable);
    return left;
  }
}
