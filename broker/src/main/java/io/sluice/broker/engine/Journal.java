package io.sluice.broker.engine;

import io.sluice.broker.bytes.ByteReader;

/** A durable sequence of frames. After a crash a frame is there whole, or not at all. */
public interface Journal {
  /**
   * Stores a frame. The caller leaves its bytes alone and appends no other until the callback has
   * run on the loop, which may be before this returns. If the disk fails, it never runs.
   */
  void append(ByteReader frame, Runnable onCommitted);
}
