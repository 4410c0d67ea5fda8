package io.sluice.broker.engine;

import io.sluice.broker.bytes.ByteReader;
import java.io.IOException;
import java.util.function.Consumer;

/** A durable sequence of frames. After a crash a frame is there whole, or not at all. */
public interface Journal {
  /** Gives every stored frame to the reader, in order. It is called once, before any append. */
  void recover(Consumer<ByteReader> reader) throws IOException;

  /**
   * Stores a frame. The caller leaves its bytes alone and appends no other until one of the
   * callbacks has run on the loop, which may be before this returns. A failure may still follow the
   * commit, if the disk fails before the next.
   */
  void append(ByteReader frame, Runnable onCommitted, Consumer<Throwable> onFailed);
}
