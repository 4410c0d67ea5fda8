package io.sluice.broker.engine;

import io.sluice.broker.topic.BrokerException;
import java.nio.ByteBuffer;

/** A consistent copy of the data directory, taken a chunk at a time. Confined to the loop. */
public interface Backup {
  /**
   * The next bytes of a file.
   *
   * @param path the file's place in a data directory
   * @param totalBytes the size of all the files together
   */
  record Chunk(String path, ByteBuffer bytes, long totalBytes, boolean last) {}

  /** Is called on the loop, outside any operation. */
  interface Receiver {
    /** The first chunk comes unasked, and each other after a call of {@link #readNext}. */
    void onChunk(Chunk chunk);

    /** The backup has been closed. */
    void onFailed(BrokerException failure);
  }

  /** Asks for the next chunk, unless that has been done. One that is not asked in time fails. */
  void readNext();

  /** Lets go of the files. */
  void close();
}
